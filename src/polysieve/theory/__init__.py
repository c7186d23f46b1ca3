"""The papers' constants, approximation degrees and lower-bound constructions."""
