"""Tables, queries, grain images and model files."""
