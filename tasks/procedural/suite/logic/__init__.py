"""Matrices and analogies."""
