"""What the encoders minimise."""
