"""Hardware: microscopes and traps. Nothing here knows about the database or the classifier."""
