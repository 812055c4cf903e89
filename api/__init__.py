"""Every way in. Each parses, calls the monitor and presents."""
