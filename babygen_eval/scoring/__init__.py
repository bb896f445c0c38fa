"""The judging step: decide which outputs need a verdict, choose their keys, and make their rows."""
