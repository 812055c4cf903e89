"""Reading and writing stack files and sample folders."""
