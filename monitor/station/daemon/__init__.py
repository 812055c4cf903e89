"""Putting a station's parts together, and keeping them running."""
