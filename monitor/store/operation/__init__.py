"""What runs a station: its queue, its commands, its events and its health."""
