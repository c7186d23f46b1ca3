"""The paper's three learners, and the estimators for users' own data."""
