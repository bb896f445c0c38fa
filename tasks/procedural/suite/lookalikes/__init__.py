"""Telling cartoon figures apart."""
