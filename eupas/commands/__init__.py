"""One module per group of commands. Each imports its work when it runs, so help is quick."""
