"""What is published: stations, their series, and each value with its stamp."""
