"""Reading graphs, and reading and writing links."""
