"""The answers to an analyst's questions, attacks apart."""
