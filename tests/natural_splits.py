"""A split of a set whose tags people left incomplete, and whose fuller truth plays a person."""

import numpy as np
import pandas as pd

from skml_weaklabel import PropensityClassifier, Review
from skml_weaklabel.metrics import f1_score
from skml_weaklabel.recovery import PropensityRecoverer

from .real_data import load_table, split_rows


class Split:
    def __init__(self, name, seed):
        X, tags, truth = load_table(name, "tags", "full_tags")
        train, test = split_rows(len(tags), seed)
        self.X, self.X_test, self.seed, self.cache = X.iloc[train], X.iloc[test], seed, {}
        self.y, self.truth, self.y_test = (
            own.astype(int) for own in (tags[train], truth[train], truth[test])
        )
        n_missing = (self.truth > self.y).sum()
        self.rate = n_missing / (n_missing + self.y.sum())

    def review(self):
        return Review(self.X, self.y.astype(float), random_state=self.seed, cache=self.cache)

    def checked(self, review, n_rows, draw=None):
        """Tell the review its own sample of rows, or another one for each ``draw``."""
        if draw is None:
            rows = review.ask_rows(n_rows)
        else:
            drawn = np.random.default_rng([self.seed, draw]).permutation(len(self.y))[:n_rows]
            rows = pd.DataFrame({"row": drawn, "chosen": "sampled"})
        return review.tell_rows(
            rows.assign(tags=[self.truth[row].nonzero()[0] for row in rows["row"]])
        )

    def quality(self, answers=None):
        """Return the F1 of the completed tags and of the tagger."""
        recoverer, tagger = (
            cls(random_state=self.seed).fit(
                self.X, self.y.astype(float), answers=answers, cache=self.cache
            )
            for cls in (PropensityRecoverer, PropensityClassifier)
        )
        return {
            "completed": f1_score(self.truth, recoverer.labels_),
            "test": f1_score(self.y_test, tagger.predict(self.X_test)),
        }
