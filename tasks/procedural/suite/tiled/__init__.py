"""Patterns on tilings: to complete, overlay, turn or mirror."""
