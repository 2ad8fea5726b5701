"""Reads from the database, shared by pages, the API and services."""
