"""Measuring an alignment against reference links."""
