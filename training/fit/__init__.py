"""From a city to a checkpoint."""
