"""Answers that come from a checkpoint's stored arrays, without the model or a queue."""
