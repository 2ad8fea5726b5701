"""The arithmetic of review: what to ask next, what an answer changes, what an audit proves."""
