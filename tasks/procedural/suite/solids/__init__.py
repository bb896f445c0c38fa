"""Solids: their views, nets, missing pieces and cubes."""
