"""One quantity of a comparison, gathered into a table of data sets by entries."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from .._core.parameters import NONE, one_of
from ..metrics import LOWER_IS_BETTER, MEASURES
from ._methods import NO_BASE, ORACLES, entry_name
from ._names import RECOVERY_MEASURES, base_name, measure_name, method_name
from ._settings import bases_of, conditions, protocol_line
from ._statistics import MeanScores

if TYPE_CHECKING:
    from ._comparison import Comparison

_CELL = ["dataset", "rate", "method", "classifier"]


def gather_scores(
    comparison: "Comparison",
    measure: str,
    classifier: str | None = None,
    rate: float | None = None,
    readable: bool = False,
) -> MeanScores:
    settings = comparison.settings
    _check_choice(comparison, measure, classifier, rate)
    values, pairs = _values_and_pairs(comparison, measure, classifier)
    shows_bases = classifier is None
    names = {pair: entry_name(*pair) if shows_bases else pair[0] for pair in pairs}
    if readable:
        titles = {pair: _readable_entry(*pair, shows_bases) for pair in pairs}
        if len(set(titles.values())) == len(titles):  # Else two entries would read alike.
            names = titles
    kept = [condition for condition in conditions(settings) if rate in (None, condition[1])]
    index = pd.MultiIndex.from_tuples(kept, names=["dataset", "rate"])

    def frame(lookup: Any) -> pd.DataFrame:
        rows = [[lookup((*condition, *pair)) for pair in pairs] for condition in kept]
        return pd.DataFrame(rows, index, list(names.values()))

    values = values.astype({"value": float})
    found = values.groupby(_CELL)["value"].agg(["mean", "std", "count"])
    found = found[found["count"] == settings["repeats"]]
    failed = set(comparison.failures[_CELL].itertuples(index=False, name=None))
    by_split = [
        frame(one.set_index(_CELL)["value"].to_dict().get).astype(float)
        for _, one in values.groupby("repeat")
    ]

    title = measure_name(measure) if readable else measure
    notes = [protocol_line(settings)] + ([] if rate is None else [f"rate {rate}"])
    if classifier and classifier != NO_BASE and measure not in RECOVERY_MEASURES:
        title += f" with {base_name(classifier) if readable else classifier}"
        if alone := [name for (_, base), name in names.items() if base == NO_BASE]:
            notes.append(f"no base under {', '.join(alone)}")
    own = settings.get("own_measures", {}).get(measure, {})
    return MeanScores(
        title,
        "; ".join(notes),
        frame(found["mean"].to_dict().get).astype(float),
        frame(found["std"].to_dict().get).astype(float),
        frame(failed.__contains__),
        [name for (method, _), name in names.items() if method in ORACLES],
        own.get("lower_is_better", measure in LOWER_IS_BETTER or measure == "fit_seconds"),
        {name: method for (method, _), name in names.items()},
        by_split,
        None if settings.get("fixed_splits") else settings["test_share"],
    )


def _check_choice(
    comparison: "Comparison", measure: str, classifier: str | None, rate: float | None
) -> None:
    settings = comparison.settings
    stored = [*settings["measures"], *comparison.results["measure"].unique()]
    stored += list(comparison.recovery["measure"].unique())
    offered = dict.fromkeys([*MEASURES, *RECOVERY_MEASURES, "fit_seconds", *stored])
    one_of(*offered).check("measure", measure)
    (NONE | one_of(*settings["classifiers"], NO_BASE)).check("classifier", classifier)
    if rate is not None and not settings["rates"]:
        raise ValueError(f"The scheme {settings['scheme']!r} has no rates. Leave rate out.")
    if rate is not None and rate not in settings["rates"]:
        raise ValueError(f"rate must be None or among the rates {settings['rates']}; got {rate}.")


def _values_and_pairs(
    comparison: "Comparison", measure: str, classifier: str | None
) -> tuple[pd.DataFrame, list[tuple[str, str]]]:
    """Return the measure's rows, and the method and base behind each column."""
    methods = sorted(comparison.settings["methods"], key=ORACLES.__contains__)
    recovery = comparison.recovery[comparison.recovery["measure"] == measure]
    if measure in RECOVERY_MEASURES or len(recovery):
        present = set(recovery["method"])
        return recovery.assign(classifier=NO_BASE), [(m, NO_BASE) for m in methods if m in present]
    pairs = [
        (method, base)
        for method in methods
        for base in bases_of(comparison.settings, method)
        if classifier is None or base in (classifier, NO_BASE)
    ]
    if measure == "fit_seconds":
        return comparison.times.rename(columns={measure: "value"}), pairs
    return comparison.results[comparison.results["measure"] == measure], pairs


def _readable_entry(method: str, base: str, shows_base: bool) -> str:
    return entry_name(method_name(method), base_name(base) if shows_base else NO_BASE)
