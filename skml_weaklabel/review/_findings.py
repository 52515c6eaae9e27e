"""What is known of how much is missing: in words, and for each label."""

import numpy as np
import pandas as pd

from .._core.messages import Message, Option
from ..propensity import Model, Posterior

_HOW_TO_MEASURE = Message(
    " To measure it, have a person check a random sample of rows, from ",
    Option("Review.ask_rows", shell="review or suggest --aim rows"),
    ".",
)


def findings(model: Model) -> Message:
    """Say how much is missing, what was assumed, and how to measure it if nobody has."""
    posterior = model.posterior
    said = Message(rate_in_words(posterior))
    for sentence in model.assumptions:
        said += " " + sentence
    return said if posterior.interval else said + _HOW_TO_MEASURE


def rate_in_words(posterior: Posterior) -> str:
    measure = posterior.measure
    if posterior.interval is None:
        if posterior.recording.stated.n_missing is None:
            return "The share of missing tags is not measured."
        return f"As stated, {posterior.missing_rate:.0%} of the true tags are missing."
    sizes = {
        "checked row(s)": len(measure.sample.rows),
        "answer(s)": len(measure.sample.cell_lines),
    }
    sample = " and ".join(f"{size} {unit}" for unit, size in sizes.items() if size)
    low, high = posterior.interval
    return (
        f"About {posterior.missing_rate:.0%} of the true tags are missing (95% interval: "
        f"{low:.0%} to {high:.0%}, from a sample of {sample})."
    )


def rates_by_label(posterior: Posterior) -> pd.DataFrame:
    recording, answers = posterior.recording, posterior.answers
    recorded = recording.labels.positives.getnnz(axis=0)
    relevance = posterior.relevance_in_hierarchy(doubts_recorded=False)
    unseen = recording.cells.spread(relevance * posterior.is_open)
    missing = np.ravel(unseen.sum(axis=0)) + (answers.yes > recording.labels.positives).getnnz(
        axis=0
    )
    low = high = np.full(len(recorded), np.nan)
    if bounds := posterior.measure.bounds_by_label():
        low, high = bounds
        missing = missing.clip(low, high)
    counts = {"missing_rate": missing, "low": low, "high": high}
    rates = {name: count / np.maximum(count + recorded, 1e-9) for name, count in counts.items()}
    columns = {
        "label": pd.Index(posterior.space.names_or_numbers),
        "recorded": recorded,
        "missing": missing,
    }
    return pd.DataFrame({**columns, **rates, "answers": (answers.yes + answers.no).getnnz(axis=0)})
