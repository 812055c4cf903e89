"""Where fields wait between their source and the database, and where they go afterwards."""
