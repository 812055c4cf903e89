"""One module per outside format. Each writes a series a stretch at a time."""
