"""Descriptions of one object that do not change with its position, rotation or brightness."""
