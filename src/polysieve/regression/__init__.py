"""L1 regression, and the threshold that turns its fit into a classifier."""
