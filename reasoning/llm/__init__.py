"""Language models that answer single-choice questions."""
