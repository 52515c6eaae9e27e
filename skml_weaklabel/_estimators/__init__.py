"""Private parts of the estimators layer: the base class and the adapter."""
