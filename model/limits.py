"""The size of a city and of its names. It imports nothing, so that `eupas --help` can state it."""

MIN_REGIONS = 10
MAX_REGIONS = 250_000
MAX_NAME_CHARACTERS = 1_000
