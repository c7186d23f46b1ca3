"""The audit report: one offline page."""
