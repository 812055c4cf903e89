"""One module per family of commands. Each has a Typer `app`, and imports heavy libraries only when a command runs."""
