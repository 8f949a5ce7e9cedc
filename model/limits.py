"""The size of a city. It imports nothing, so that `eupas --help` can state it."""

MIN_REGIONS = 10
MAX_REGIONS = 250_000
