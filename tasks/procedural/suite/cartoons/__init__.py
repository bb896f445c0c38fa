"""Cartoon figures with random proportions and paints, whose parts can be changed one at a time."""
