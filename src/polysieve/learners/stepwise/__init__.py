"""The fit behind `PolynomialClassifier`: terms chosen step by step, under a bounded loss."""
