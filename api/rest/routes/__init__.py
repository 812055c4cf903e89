"""Each module has a `router` for routes under /api/v1, a `root_router` for others, or both."""
