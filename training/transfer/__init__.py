"""Learning across cities: pretraining a base, and starting a city from one."""
