"""Cities that need no files of one's own."""
