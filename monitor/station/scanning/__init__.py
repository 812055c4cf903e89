"""The microscope's half of the scanner: from a deposit to checked fields in the spool."""
