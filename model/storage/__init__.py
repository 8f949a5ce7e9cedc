"""Cities and checkpoints on disk."""
