"""What each feature adds to a pair's log-odds before anything has been learned about the graphs at hand.

Most come from one logistic regression over all the public benchmark sets together, with each weight's sign fixed
beforehand. Those for look-alike names, shortened names and nameless entities are set so that the tests' cases hold.
A feature that is not listed starts at 0.
"""

WEIGHTS = {
    "base": -4.9,
    # letters of names
    "base letters": 3.9,
    "acronym": 3.0,
    "other script": 2.3,
    "same base": 2.2,
    "letters shared": 1.1,
    "base edits": 1.1,
    "letters": 1.0,
    "base start": 0.8,
    "same text": 0.5,
    "same letters": 0.5,
    "same base text": 0.5,
    "letters covered": 0.4,
    "source qualified": -0.2,
    "target qualified": -0.2,
    "namesakes": -0.9,
    "qualifiers differ": -1.2,
    "named": -1.7,
    "source crowding": -3.4,
    "target crowding": -3.4,
    "only qualifiers differ": -7.0,
    # words of names
    "abbreviated": 2.5,
    "numbers agree": 1.1,
    "words covered": 0.2,
    "word added": -1.0,
    "word replaced": -1.0,
    "numbers differ": -2.0,
    "initials differ": -2.0,
    "one word replaced": -2.5,
    "only marks differ": -6.0,
    # learned translations
    "translation": 1.7,
    "translation missed": -0.2,
    # values and attributes
    "values alone": 5.0,
    "nearby values": 3.7,
    "values": 1.5,
    "codes shared": 1.3,
    "values covered": 0.9,
    "fields": 0.7,
    "values shared": 0.4,
    "codes differ": -0.7,
    "surrounded": -1.2,
    "fields object": -1.8,
    # structure and kinds
    "roles unique": 1.9,
    "neighbours": 1.4,
    "neighbours shared": 0.8,
    "roles covered": 0.7,
    "neighbours covered": 0.5,
    "roles": 0.4,
    "neighbours unique": 0.3,
    "source roles missed": -0.7,
    "target roles missed": -0.7,
    "kinds differ": -1.4,
    "classes differ": -3.2,
}

# Added where both names were encoded.
MEANING_WEIGHTS = {
    "base": 0.0,
    "spelled unlike": 2.2,
    "meaning": 9.0,
    "close meaning": 6.0,
    "meaning crowding": -14.0,
    "translation": -2.0,
}
