"""Models and landmark filters as files."""
