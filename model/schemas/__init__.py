"""What can be asked of a trained model, and the answers. Nothing here loads torch."""
