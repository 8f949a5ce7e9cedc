"""From an analyst's raw files to a city."""
