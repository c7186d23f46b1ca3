"""The later stages for the paper's tables: Algorithm 1, L1 regression and their measurement."""
