"""Pushing values and alerts to others. Each follows a log with a cursor, so an outage at the receiver loses nothing."""
