"""Files of links: `reading` them, `resolving` their ids against two graphs, and `writing` them."""
