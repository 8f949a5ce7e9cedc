"""One reader for each family of files. `sources.files` lists them by extension."""
