"""L1 regression and polynomial threshold functions."""
