"""Pure functions on arrays: no files, clock, database or pollen-specific code."""
