"""Features of a 3D stack."""
