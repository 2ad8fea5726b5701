"""Pages. A view checks access, reads a form, calls a service or a query, and renders."""
