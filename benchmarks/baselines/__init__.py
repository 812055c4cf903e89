"""Plain implementations that speed is measured against."""
