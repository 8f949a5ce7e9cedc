"""Attacks on the model's input counts, their controls, and the report of what they did."""
