"""Voters, ballots and their rounds."""
