"""Algorithm 1 and its certificate."""
