"""Held-out scores, beside those of plain methods."""
