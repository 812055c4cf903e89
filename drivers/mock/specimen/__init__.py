"""Particles, optics and air as pure functions of a seed."""
