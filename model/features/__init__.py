"""From counts to feature groups and relation graphs."""
