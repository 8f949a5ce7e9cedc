"""Offline work: raw files to city, benchmark cities, the trainer, evaluation."""
