"""Timing and accuracy scripts. Each prints a table and, last, one JSON line."""
