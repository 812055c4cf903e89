"""Measurements of accuracy, speed and endurance. Run one with `python -m benchmarks.<folder>.<name>`."""
