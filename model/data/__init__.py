"""A city and its counts, as arrays and as tensors."""
