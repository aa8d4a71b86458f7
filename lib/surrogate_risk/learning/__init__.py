"""Learning from samples: classifiers, descent, distributions and learning curves."""
