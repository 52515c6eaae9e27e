"""The ARFF format itself, with no notion of labels."""
