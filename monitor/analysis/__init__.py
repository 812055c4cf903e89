"""From a field's images to its particles, and from a sample's particles to its counts. Needs no database."""
