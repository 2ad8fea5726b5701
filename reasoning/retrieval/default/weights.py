"""What each feature adds to a pair's log-odds before anything has been learned about the graphs at hand."""

BASE = -9.0

WEIGHTS = {
    "named": -3.0,
    "other script": 3.0,
    "letters": 5.0,
    "letters covered": 2.0,
    "base letters": 3.0,
    "base edits": 3.0,
    "same text": 0.5,
    "same letters": 1.0,
    "same base": 1.0,
    "qualifiers differ": -1.0,
    "source crowding": -2.0,
    "target crowding": -2.0,
    "words covered": 1.0,
    "numbers differ": -4.0,
    "numbers left": -0.5,
    "initials differ": -2.0,
    "neighbours": 3.0,
    "neighbours shared": 1.0,
    "neighbours unique": 1.0,
    "neighbours differ": -0.5,
    "roles": 3.0,
    "roles shared": 1.0,
    "roles unique": 1.0,
    "degree gap": -0.7,
    "kinds differ": -2.0,
    "described": -2.0,
    "values": 6.0,
    "values covered": 2.0,
    "codes covered": 2.0,
    "nearby values": 4.0,
    "fields support": 1.5,
    "fields object": -1.0,
}

MEANING_WEIGHTS = {"encoded": -1.0, "meaning": 12.0, "meaning crowding": -6.0, "base letters": -5.0}
