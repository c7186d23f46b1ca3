"""Orthonormal polynomial bases, their evaluation on samples, and whitening."""
