"""Searches for triggers and directions, which run before the general defence."""
