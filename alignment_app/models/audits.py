"""Samples that vouch for a band of links."""
