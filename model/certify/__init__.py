"""Proved limits on how far tampered counts can move each region's answer."""
