"""What ``evaluate`` found, and its wording."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._core.messages import Message, Option, printable
from ..metrics import Quality

_MEASURES = ["precision", "recall", "f1"]
#: A file that cannot rule out a larger drop in F1 is called too small.
_TELLING_DROP = 0.05
_MOST_CHANGED_TAGS = 5


@dataclass(frozen=True, eq=False)
class EvaluateResult:
    """What :func:`evaluate` measured.

    Parameters
    ----------
    quality : Quality
        The model's precision, recall and F1, overall and by tag.
    old_quality : Quality, optional
        The same for the model in ``against``, on the same rows.
    difference : DataFrame, optional
        The first minus the second, in the rows ``precision``, ``recall`` and ``f1``. The columns
        are ``difference``, and ``low`` and ``high`` for its 95% interval.
    max_drop : float, optional
        The largest drop in F1 that was allowed for.
    n_maybe_seen : int, default=0
        How many rows were left out because a model may have been trained on them.
    notes : tuple of str, default=()
        What was left out or assumed, and what could not be told.

    See Also
    --------
    skml_weaklabel.workflows.evaluate : The function that returns this result.
    """

    quality: Quality
    old_quality: Quality | None = None
    difference: pd.DataFrame | None = None
    max_drop: float | None = None
    n_maybe_seen: int = 0
    notes: tuple[str, ...] = ()

    @property
    def is_worse(self) -> bool:
        """Whether the model's F1 is below the old one's beyond chance."""
        return self.difference is not None and bool(self.difference.loc["f1", "high"] < 0)

    @property
    def passes(self) -> bool:
        """Whether it is not worse or, with ``max_drop``, has shown that it loses no more."""
        if self.difference is None or self.max_drop is None:
            return not self.is_worse
        return bool(self.difference.loc["f1", "low"] >= -self.max_drop)

    @property
    def by_tag(self) -> pd.DataFrame:
        """That of ``quality``, then the old model's columns as ``old_f1`` and so on, if any."""
        new = self.quality.by_tag
        if self.old_quality is None:
            return new
        old = self.old_quality.by_tag.drop(columns="support")
        return new.join(old.add_prefix("old_")).assign(f1_change=new["f1"] - old["f1"])

    def summary(self) -> str:
        """Put the figures, the notes and any verdict into words.

        Returns
        -------
        str
            Lines to print.
        """
        parts = [self.quality.summary(), *self.notes]
        if self.old_quality is not None:
            parts += [self._side_by_side(self.old_quality), *self._changed_tags(), self._verdict()]
        return Message(parts[0], *(Message("\n", part) for part in parts[1:]))

    def __str__(self) -> str:
        return str(self.summary())

    def _side_by_side(self, old: Quality) -> str:
        assert self.difference is not None
        table = pd.DataFrame({"new": self.quality.overall, "old": old.overall}).loc[_MEASURES]
        table["change"] = [
            "-" if np.isnan(row[0]) else "{:+.3f} ({:+.3f} to {:+.3f})".format(*row)
            for row in self.difference.to_numpy() + 0.0
        ]
        text = table.to_string(float_format="{:.3f}".format, na_rep="-")
        return "Beside the old model, with 95% intervals of the change:\n" + text

    def _changed_tags(self) -> list[str]:
        tags = self.by_tag
        # By the rows that it touches, or tags that a single row has would fill the list.
        sizes = tags["support"] + tags[["predicted", "old_predicted"]].max(axis=1)
        changes = (tags["f1"].fillna(0) - tags["old_f1"].fillna(0)).abs() * sizes
        changes = changes.mask(
            tags["support"] == 0, tags["predicted"] - tags["old_predicted"]
        ).abs()
        most = changes[changes > 1e-9].nlargest(_MOST_CHANGED_TAGS).index
        if most.empty:
            return []
        table = tags.loc[most, ["f1", "old_f1", "support", "predicted", "old_predicted"]]
        table.index = [printable(name) for name in most]
        text = table.to_string(float_format="{:.2f}".format, na_rep="-")
        return ["The tags that changed most:\n" + text]

    def _verdict(self) -> str:
        assert self.difference is not None
        _, low, high = self.difference.loc["f1"]
        if self.is_worse:
            verdict = "The new model is worse: its F1 is lower beyond chance."
        elif low > 0:
            verdict = "The new model is better: its F1 is higher beyond chance."
        elif low < -_TELLING_DROP:
            verdict = (
                f"The file is too small to tell: the new model's F1 may be {-low:.3f} lower or "
                f"{high + 0.0:.3f} higher. Measure on more rows."
            )
        else:
            verdict = "The two models do not differ in F1 beyond chance."
        if self.max_drop is None:
            return verdict
        limit = Option("max_drop", f"{self.max_drop:g}")
        if self.passes:
            return Message(verdict, " It passes ", limit, ".")
        return Message(verdict, " It fails ", limit, f", since it may lose {-low:.3f}.")
