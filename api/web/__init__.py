"""The REST API and the dashboard as one server."""
