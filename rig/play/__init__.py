"""A creature that is steered as it moves, as in a game."""
