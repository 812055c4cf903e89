"""Pure functions on counts and series: concentration, levels, seasons, calendar."""
