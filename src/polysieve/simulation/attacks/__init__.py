"""Strategies that turn a clean sample into poison."""
