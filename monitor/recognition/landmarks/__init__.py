"""A trainable detector of 3D landmarks in any orientation (Skibbe, Reisert, Ronneberger and Burkhardt, 2011)."""
