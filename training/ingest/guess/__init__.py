"""`eupas init`: a first city.toml, guessed from the files."""
