"""What the published selectors share: holding seeds back, training, and turning their scores into probabilities."""
