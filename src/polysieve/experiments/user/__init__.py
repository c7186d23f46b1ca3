"""The stages for a user's own files."""
