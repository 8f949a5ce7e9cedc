"""EUPAS: region embeddings, predictions and robustness reports for city analysts."""
