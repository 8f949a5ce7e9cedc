"""One reader for each family of files. Each gives `Sheet`s."""
