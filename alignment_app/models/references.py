"""Reference links, for evaluation alone."""
