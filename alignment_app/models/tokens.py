"""Revocable tokens for programs."""
