"""Selectors, which propose each source's candidates."""
