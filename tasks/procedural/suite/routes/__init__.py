"""Mazes, tangles and metro maps."""
