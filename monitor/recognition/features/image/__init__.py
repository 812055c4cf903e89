"""Features of a 2D picture."""
