"""Computations as jobs: one life cycle, kept in memory or in Redis."""
