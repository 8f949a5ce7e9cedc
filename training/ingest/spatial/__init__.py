"""Shapes, coordinates, and the region that holds a point."""
