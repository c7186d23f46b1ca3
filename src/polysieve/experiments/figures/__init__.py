"""Each figure is a function with the name of its table."""
