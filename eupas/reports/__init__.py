"""Answers as text for a terminal, or as a page."""
