"""From the spool, through the workers, to the database."""
