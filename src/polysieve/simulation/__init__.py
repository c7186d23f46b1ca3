"""Marginals, concept classes and adversaries."""
