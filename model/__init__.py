"""The mathematics: city, graphs, encoders, losses, heads, clustering, attacks, formats."""
