"""The values of arguments that are also flags. They are here so that ``--help`` needs no NumPy."""

#: The ways in which the values of y can be meant.
ENCODINGS = {
    "positive_only": "1 is relevant, 0 and NaN are unknown",
    "nan": "1 is relevant, 0 is irrelevant, NaN is unknown",
    "signed": "1 is relevant, -1 is irrelevant, 0 and NaN are unknown",
    "sentinel": "1 is relevant, 0 is irrelevant, -1 and NaN are unknown",
}
#: Each scaling of the features, as tables name it.
SCALINGS = {"minmax": "min-max scaled", "standard": "standardised", "none": "unscaled"}

#: The ways to hide labels, with the label encoding of each one's result.
SCHEMES = {
    "cap": "positive_only",
    "positives": "positive_only",
    "long_tail": "positive_only",
    "per_label": "positive_only",
    "obvious": "positive_only",
    "cells": "nan",
    "rows": "nan",
}

#: The ways to choose wrong labels.
WRONG_SCHEMES = ("uniform", "related")

#: The methods of the ``recover`` command.
RECOVERERS = ("mcwd", "propensity")

#: What a row without tags may mean.
UNTAGGED = ("auto", "skipped", "empty")

#: For each aim, the shares of questions that are sampled from the unrecorded cells and from the
#: recorded tags. The rest go where a mistake is likeliest.
AIMS = {"both": (0.5, 0.1), "fix": (0.0, 0.0), "measure": (0.9, 0.1)}
