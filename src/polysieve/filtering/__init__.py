"""Witness search, cuts and certificates."""
