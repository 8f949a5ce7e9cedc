"""The model on part of a large city: what a change reaches, with the rest held as it was."""
