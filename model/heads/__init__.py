"""From features and embeddings to a distribution for each target."""
