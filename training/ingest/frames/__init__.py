"""From the keywords of `eupas.build` to a city: the keys of city.toml, with frames for files."""
