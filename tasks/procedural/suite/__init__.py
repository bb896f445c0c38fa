"""A family for each of the benchmark's subtypes. At difficulty 3 it is as dense as the real puzzles."""
