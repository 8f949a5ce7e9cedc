"""One pass over a source, which filters and places rows for every section that reads it."""
