"""The machinery that PropensityRecoverer and PropensityClassifier share.

Everything fitted here is a dict of arrays, so that pickles depend on no private class.
"""
