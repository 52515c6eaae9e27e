"""What the model makes of the answers so far: whom to ask about, and how much is missing."""

from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._core.messages import first_few
from ..._core.process import one_blas_thread
from ...propensity import (
    Posterior,
    rows_by_mistake_in,
    rows_by_mistakes,
    rows_needed,
    suggested_labels,
)
from ...review import Reasons, reasons_of
from .._session import Session

#: A sample is large enough once the interval is no wider than this.
ENOUGH_WIDTH = 0.1
#: A smaller one may give a narrow interval only because it has met no bad row yet.
FEWEST_ROWS = 50
_N_SUGGESTED = 5
_N_TAGS_OFFERED = 12


class Advice:
    """All that is slow is done on making one, which happens behind the page."""

    def __init__(
        self, fitted: Session, posterior: Posterior, reasons: Reasons, notices: list[str]
    ) -> None:
        self._fitted, self._posterior, self.reasons = fitted, posterior, reasons
        self.names: list[str] = fitted.data.label_names
        self.label_of = {name: label for label, name in enumerate(self.names)}
        self.rows_by_mistakes = rows_by_mistakes(posterior)
        self.measure = _measure(posterior)
        self.notices = notices + _notices(posterior)
        expected = posterior.recording.cells.totals(posterior.for_asking * posterior.is_open)
        #: The tags that seem to be missing most often.
        self.neediest = [self.names[at] for at in np.argsort(-expected)[:_N_TAGS_OFFERED]]

    @classmethod
    def fitted(cls, session: Session) -> "Advice":
        reasons = reasons_of(session.review)
        reasons.prepare()
        return cls(session, session.model.posterior, reasons, session.notices)

    def updated(self, session: Session) -> "Advice":
        """Return the advice under another session's answers. Only new tags take a new fit."""
        then, now = _examples_of_made_tags(self._fitted), _examples_of_made_tags(session)
        # Such a tag has no recorded row, so all that the learner can know of it is its answers.
        if list(now) != list(then) or any(now[tag] >= max(2 * then[tag], 1) for tag in now):
            return Advice.fitted(session)
        # The other cores are for the requests and the browser.
        with one_blas_thread():
            posterior = self._posterior.with_answers(session.answers)
            return Advice(self._fitted, posterior, self.reasons, session.notices)

    def suggested(self, row: int) -> list[str]:
        return [self.names[at] for at in suggested_labels(self._posterior, row, _N_SUGGESTED)]

    def rows_for(self, tag: str) -> Array:
        return rows_by_mistake_in(self._posterior, self.label_of[tag])


def is_enough(n_sampled: int, interval: tuple[float, float]) -> bool:
    return n_sampled >= FEWEST_ROWS and interval[1] - interval[0] <= ENOUGH_WIDTH


def _examples_of_made_tags(session: Session) -> dict[str, int]:
    counts = dict(zip(session.data.label_names, session.answers.yes.getnnz(axis=0), strict=True))
    return {tag: counts[tag] for tag in session.made_tags}


def _notices(posterior: Posterior) -> list[str]:
    def named(labels: Array) -> str:
        return first_few([repr(str(name)) for name in posterior.space.names_or_numbers[labels]], 5)

    answers, notices = posterior.answers, []
    if posterior.measure.is_picked:
        notices.append(
            "Some sampled rows do not measure yet, since the skipped ones may be unlike the "
            "others. Answer those in History, or check more rows."
        )
    if len(left_open := np.unique((answers.withdrawn > answers.yes + answers.no).indices)):
        notices.append(
            f"Rows that were checked before there was {named(left_open)} say nothing about that. "
            "One tag goes over them too."
        )
    if len(unmeasured := posterior.measure.sample.unshown_labels):
        notices.append(f"The interval leaves out {named(unmeasured)} until you sample more rows.")
    return notices


def _measure(posterior: Posterior) -> dict[str, Any]:
    """The rate is left out until a sample has measured it."""
    n_sampled, interval = len(posterior.measure.sample.rows), posterior.interval
    found: dict[str, Any] = {"sampled": n_sampled}
    if interval is None:
        return found
    n_left = posterior.answers.shape[0] - len(posterior.answers.checked_rows)
    needed = max(rows_needed(posterior, ENOUGH_WIDTH), FEWEST_ROWS - n_sampled, 1)
    return found | {
        "rate": posterior.missing_rate,
        "low": interval[0],
        "high": interval[1],
        "rowsNeeded": 0 if is_enough(n_sampled, interval) else min(needed, n_left),
    }
