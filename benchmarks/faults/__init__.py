"""Kill a working installation's processes at random, and count what was lost, doubled or left stuck."""
