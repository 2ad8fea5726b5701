"""Where each source stands in review."""
