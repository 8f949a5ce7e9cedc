"""Forecasts and trends, from the history of a target."""
