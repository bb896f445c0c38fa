"""Counting things, by writing a number or by ringing each."""
