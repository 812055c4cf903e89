"""What is wrong with a station: gathered by its daemon, announced as events, and read as one verdict."""
