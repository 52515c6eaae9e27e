"""A split of a set whose tags people left incomplete, and whose fuller truth plays a person."""

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from skml_weaklabel import PropensityClassifier, Review
from skml_weaklabel.metrics import f1_score
from skml_weaklabel.recovery import PropensityRecoverer

from .real_data import load_table, split_rows, tag_names


class Split:
    def __init__(self, name, seed):
        columns = ("tags", "tags" if name == "nlupp-banking" else "full_tags")
        X, tags, truth = load_table(name, *columns)
        self.names = tag_names(name, *columns)
        train, test = split_rows(len(tags), seed)
        self.X, self.X_test, self.seed, self.cache = X.iloc[train], X.iloc[test], seed, {}
        self.y, self.truth, self.y_test = (
            own.astype(int) for own in (tags[train], truth[train], truth[test])
        )
        n_missing = (self.truth > self.y).sum()
        self.rate = n_missing / (n_missing + self.y.sum())

    def frame(self):
        return pd.DataFrame(self.y.astype(float), columns=self.names)

    def review(self, **settings):
        return Review(self.X, self.frame(), random_state=self.seed, cache=self.cache, **settings)

    def fitted(self, cls, answers=None, **settings):
        estimator = cls(random_state=self.seed, **settings)
        return estimator.fit(self.X, self.frame(), answers=answers, cache=self.cache)

    def truth_of(self, cells):
        return self.truth[cells["row"], pd.Index(self.names).get_indexer(cells["label"])]

    def judge_of(self, said):
        """Return a simulated judge, which says what a matrix holds."""
        column = {name: number for number, name in enumerate(self.names)}
        return lambda question: bool(said[question.row, column[question.tag]])

    def precision_on_unchecked(self, scores, answers):
        is_open = (self.y == 0) & (answers.toarray() == 0)
        return average_precision_score(self.truth[is_open], scores[is_open])

    def checked(self, review, n_rows, draw=None):
        """Tell the review its own sample of rows, or another one for each ``draw``."""
        if draw is None:
            rows = review.ask_rows(n_rows)
        else:
            drawn = np.random.default_rng([self.seed, draw]).permutation(len(self.y))[:n_rows]
            rows = pd.DataFrame({"row": drawn, "chosen": "sampled"})
        right = [[self.names[at] for at in self.truth[row].nonzero()[0]] for row in rows["row"]]
        return review.tell_rows(rows.assign(tags=right))

    def quality(self, answers=None):
        """Return the F1 of the completed tags and of the tagger."""
        recoverer, tagger = (
            self.fitted(cls, answers) for cls in (PropensityRecoverer, PropensityClassifier)
        )
        return {
            "completed": f1_score(self.truth, recoverer.labels_),
            "test": f1_score(self.y_test, tagger.predict(self.X_test)),
        }
