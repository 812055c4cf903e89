"""History and reference counts, from the tables that people keep them in."""
