"""Attacks on the history that forecasts and the hot-spot list read."""
