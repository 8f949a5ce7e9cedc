"""What can be asked of a trained model. The routes, jobs and client all come from here."""
