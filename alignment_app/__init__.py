"""The kgalign web application, its workers and its command line."""
