"""Users' files: reading, writing and the audit report."""
