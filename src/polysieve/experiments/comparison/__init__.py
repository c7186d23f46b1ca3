"""The later stages for the peers table: every defence in front of the same learners."""
