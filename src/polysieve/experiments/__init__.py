"""Scenarios, peer methods, evaluation, tables and figures."""
