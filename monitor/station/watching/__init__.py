"""The source that takes sample folders from another program."""
