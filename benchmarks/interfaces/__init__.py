"""The time and memory of each operation, through each interface, at two sizes."""
