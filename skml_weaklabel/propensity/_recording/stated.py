"""What the user stated about the missing labels, checked against the recorded ones."""

from dataclasses import dataclass

from ..._core.messages import with_options
from ..._labels.known import Labels
from .._settings import ModelSettings


@dataclass(frozen=True)
class Stated:
    """Each is None if it is left to be estimated."""

    n_missing: float | None
    cap: int | None
    untagged: str | None


def check_stated(settings: ModelSettings, known: Labels) -> Stated:
    """Refuse a rate, cardinality or cap that these labels make impossible."""
    n_missing, cap = _n_missing(settings, known), settings.max_labels
    if cap is not None:
        if not known.positives_only:
            raise _refusal("`max_labels` is for labels with no known negatives. Leave it out.")
        room = n_open_cells(known, cap)
        if not room or room < (n_missing or 0):
            raise _refusal(
                f"`max_labels={cap}` is impossible: the rows that show that many labels have no "
                "room for the missing ones. Give the number that most rows stop at, or none."
            )
    untagged = None if settings.untagged == "auto" else settings.untagged
    if untagged and not known.positives_only:
        raise _refusal(
            "`untagged` is for labels with no known negatives. These say themselves which rows "
            "are unknown, so leave it out."
        )
    return Stated(n_missing, cap, untagged)


def n_open_cells(known: Labels, cap: int) -> int:
    """Return how many cells might hold a label that a cap cut off."""
    return int((known.counts == cap).sum()) * (known.shape[1] - cap)


def _n_missing(settings: ModelSettings, known: Labels) -> float | None:
    rate, cardinality = settings.missing_rate, settings.cardinality
    n_rows, observed, unknown = known.shape[0], known.positives.nnz, known.n_unknown
    if rate is not None and cardinality is not None:
        raise _refusal(
            "`missing_rate` and `cardinality` each say how much is missing. Give one of them, "
            "not both."
        )
    if rate is not None:
        most = unknown / (observed + unknown)
        if rate > most + 1e-9:
            raise _refusal(
                f"`missing_rate={rate}` is impossible: even if every unknown cell were relevant, "
                f"the share of positives missing would be {most:.4g}. Give at most that, or leave "
                "it to be estimated."
            )
        return observed * rate / (1 - rate)
    if cardinality is not None:
        least, most = observed / n_rows, (observed + unknown) / n_rows
        if not least - 1e-9 <= cardinality <= most + 1e-9:
            raise _refusal(
                f"`cardinality={cardinality}` is impossible: the rows already show {least:.4g} "
                f"labels on average, and have room for {most:.4g}. Give a number between these, "
                "or leave it to be estimated."
            )
        return max(cardinality * n_rows - observed, 0)
    return None


def _refusal(text: str) -> ValueError:
    return ValueError(with_options(text))
