"""Private parts of the estimators layer: what the classifiers share."""
