"""A bound on the error of a classifier, whatever rows were added."""
