"""Speed against peers and against release 0.1, measured side by side: `python -m benchmarks`."""
