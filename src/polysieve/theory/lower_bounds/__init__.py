"""The lower bounds of both papers as experiments with checks and controls."""
