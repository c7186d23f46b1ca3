"""Numeric coordinates for mixed tables, fitted to the reference."""
