"""The algorithms and file formats of kgalign, in plain Python without Django."""
