"""Moving a station out of a database, and into one."""
