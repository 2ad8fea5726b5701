"""Receipts of exports."""
