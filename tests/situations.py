"""Ways in which real tables and real answers differ from a tidy experiment.

Each starts from complete labels, so that the truth can score what the method makes of it.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import Ridge

from skml_weaklabel import PropensityClassifier, Review
from skml_weaklabel._core.arrays import take_rows, to_dense
from skml_weaklabel.dataset import hide_labels
from skml_weaklabel.metrics import f1_score
from skml_weaklabel.preprocessing import TableEncoder
from skml_weaklabel.recovery import PropensityRecoverer


@dataclass(frozen=True)
class Situation:
    X: object
    y: np.ndarray
    truth: np.ndarray
    X_test: object
    y_test: np.ndarray
    rng: np.random.Generator
    answers: object = None
    #: The share of a person's decisions that are wrong.
    slips: float = 0.0

    @classmethod
    def of(cls, X, truth, n_rows, seed, n_labels=None):
        """Draw training and test rows of a complete table, with its commonest labels."""
        rng, truth = np.random.default_rng(seed), to_dense(truth).astype(int)
        truth = truth[:, np.argsort(-truth.sum(axis=0), kind="stable")[:n_labels]]
        order = rng.permutation(len(truth))
        train, test = np.split(order, [min(n_rows, int(0.7 * len(order)))])
        X_train, X_test = (take_rows(X, rows) for rows in (train, test[:600]))
        return cls(X_train, truth[train], truth[train], X_test, truth[test[:600]], rng)

    def outcome(self, **settings):
        """Return what the recoverer and the tagger make of it."""
        y, fit = self.y.astype(float), {"answers": self.answers, "cache": {}}
        recoverer = PropensityRecoverer(random_state=0, **settings).fit(self.X, y, **fit)
        tagger = PropensityClassifier(random_state=0, **settings).fit(self.X, y, **fit)
        said = np.zeros(y.shape) if self.answers is None else to_dense(self.answers)
        by_hand, n_missing = np.where(said, said > 0, self.y), (self.truth > self.y).sum()
        low, high = recoverer.missing_rate_interval_ or (np.nan, np.nan)
        rate = n_missing / (n_missing + self.y.sum())
        return {
            "labels' gain": f1_score(self.truth, recoverer.labels_) - f1_score(self.truth, by_hand),
            "false added": (recoverer.labels_ > np.maximum(self.truth, by_hand)).sum() / y.sum(),
            "test F1": f1_score(self.y_test, tagger.predict(self.X_test)),
            "rate": rate,
            "estimate": recoverer.missing_rate_,
            "covered": np.nan if np.isnan(low) else float(low - 1e-9 <= rate <= high + 1e-9),
        }

    def said(self, rows, labels):
        """Return a person's yes or no to some cells."""
        return (self.truth[rows, labels] > 0) ^ (self.rng.random(len(rows)) < self.slips)

    def review(self, **settings):
        return Review(self.X, self.y.astype(float), random_state=0, **settings)


# How tags go missing


def lose(case, share):
    return replace(case, y=case.y * (case.rng.random(case.y.shape) >= share))


def skip_rows(case, share):
    return replace(case, y=case.y * (case.rng.random((len(case.y), 1)) >= share))


def hide(case, scheme):
    X = TableEncoder().fit_transform(case.X) if isinstance(case.X, pd.DataFrame) else case.X
    return replace(case, y=hide_labels(case.y, scheme, X=X, random_state=case.rng.integers(2**31)))


def keep_one_tag_each(case):
    """A complete table of single classes."""
    train, test = (np.flatnonzero(y.sum(axis=1) == 1) for y in (case.truth, case.y_test))
    X, X_test, y = take_rows(case.X, train), take_rows(case.X_test, test), case.truth[train]
    return replace(case, X=X, y=y, truth=y, X_test=X_test, y_test=case.y_test[test])


def blind(case):
    width = case.rng.choice([3, 8, 40])
    X, X_test = (case.rng.normal(size=(len(y), width)) for y in (case.y, case.y_test))
    return replace(case, X=X, X_test=X_test)


# What else a table holds


def with_copies(case, share, times=1, are_exact=True):
    rows = np.tile(np.arange(int(share * len(case.y))), times)
    copies = take_rows(case.X, rows) if are_exact else _altered(take_rows(case.X, rows), case.rng)
    if isinstance(copies, pd.DataFrame):
        X = pd.concat([case.X, copies], ignore_index=True)
    else:
        X = (sparse.vstack if sparse.issparse(copies) else np.vstack)([case.X, copies])
    y, truth = (np.vstack([own, own[rows]]) for own in (case.y, case.truth))
    return replace(case, X=X.tocsr() if sparse.issparse(X) else X, y=y, truth=truth)


def _altered(X, rng):
    if isinstance(X, pd.DataFrame) and "text" in X:
        return X.assign(text=rng.choice(["Re: ", "Fwd: ", "Thanks. "], len(X)) + X["text"])
    if isinstance(X, pd.DataFrame):
        numbers = X.select_dtypes("number")
        altered = _altered(numbers.to_numpy(float), rng)
        return X.assign(**dict(zip(numbers, altered.T, strict=True)))
    if sparse.issparse(X):
        return X.multiply(rng.uniform(0.9, 1.1, X.shape)).tocsr()
    return X + 0.05 * X.std(axis=0) * rng.normal(size=X.shape)


def equal_taggers(case):
    """Return the situation as it is, and who tagged each row."""
    return case, case.rng.choice(["early", "late", "night"], len(case.y))


def careless_tagger(case):
    """Return the situation in which one of three leaves most tags out, and who tagged each row."""
    _, shifts = equal_taggers(case)
    return lose(case, 0.7 * (shifts == "night")[:, None]), shifts


def backlog(case):
    """Return the situation in which half of the rows await tagging, and a note on the others."""
    is_done = case.rng.random(len(case.y)) < 0.5
    notes = np.where(
        is_done, [f"seen in week {row % 50} by the desk" for row in range(len(case.y))], ""
    )
    return replace(case, y=case.y * is_done[:, None]), notes


def with_column(case, values):
    """Add a column, in which new rows all have the last value in alphabetical order or none."""
    for_new_rows = np.repeat("" if "" in values else max(values), len(case.y_test))
    if isinstance(case.X, pd.DataFrame):
        X, X_test = case.X.assign(mark=values), case.X_test.assign(mark=for_new_rows)
    else:
        codes = np.unique([value[:4] for value in (*values, *for_new_rows)], return_inverse=True)[1]
        X = np.column_stack([to_dense(case.X), codes[: len(values)]])
        X_test = np.column_stack([to_dense(case.X_test), codes[len(values) :]])
    return replace(case, X=X, X_test=X_test)


# How answers come


def reported(case, count):
    """Editors report some missing tags that they happen to notice."""
    answers = np.zeros_like(case.y)
    answers.flat[case.rng.permutation(np.flatnonzero(case.truth > case.y))[:count]] = 1
    return replace(case, answers=answers)


def mended(case, count):
    """Editors write out in full some rows in which they saw a mistake."""
    rows = case.rng.permutation(np.flatnonzero((case.truth != case.y).any(axis=1)))[:count]
    answers = np.zeros_like(case.y)
    answers[rows] = 2 * case.truth[rows] - 1
    return replace(case, answers=answers)


def one_topic(case, count):
    """Editors write out in full some rows that have the second label."""
    rows, answers = np.flatnonzero(case.truth[:, 1])[:count], np.zeros_like(case.y)
    answers[rows] = 2 * case.truth[rows] - 1
    return replace(case, answers=answers)


def accepted(case, count):
    """Editors go through the likeliest missing tags, and report just those that are right."""
    listed, answers = case.review().missing(count, reasons=False), np.zeros_like(case.y)
    answers[listed["row"], listed["label"]] = case.said(listed["row"], listed["label"])
    return replace(case, answers=answers)


def new_tag(case):
    """The second label is recorded on five rows, and its other rows come as answers."""
    y, answers = case.y.copy(), np.zeros_like(case.y)
    later = np.flatnonzero(y[:, 1])[5:]
    y[later, 1], answers[later, 1] = 0, 1
    return replace(case, y=y, answers=answers)


def questioned(case, count, aim="both", **settings):
    review = case.review(**settings)
    asked = review.ask(count, aim)
    review.tell(asked.assign(answer=case.said(asked["row"], asked["label"])))
    return replace(case, answers=review.answers_)


def questioned_by_another_model(case, count):
    return questioned(case, count, "fix", estimator=Ridge(10))


def checked(case, count, aim="measure"):
    review = case.review()
    asked, tags = review.ask_rows(count, aim), []
    for row, recorded, suggested in asked[["row", "recorded", "suggested"]].to_numpy():
        # A person slips on the tags that are shown, and types the others right.
        right, shown = case.truth[row] > 0, [*recorded, *suggested]
        right[shown] = case.said([row] * len(shown), shown)
        tags.append(np.flatnonzero(right))
    return replace(case, answers=review.tell_rows(asked.assign(tags=tags)).answers_)
