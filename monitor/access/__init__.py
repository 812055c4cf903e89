"""Who may see and change a station."""
