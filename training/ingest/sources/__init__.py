"""Where a section's rows come from. Each module but `source` is one kind of `Source`."""
