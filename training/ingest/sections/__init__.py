"""What each section of a spec adds to the city."""
