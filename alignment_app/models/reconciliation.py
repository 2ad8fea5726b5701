"""Graphs that are open to reconciliation."""
