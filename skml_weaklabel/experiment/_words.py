"""The summary in plain words that opens the report."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import _significance as significance
from . import _statistics as statistics
from ._budget import Budget
from ._methods import NO_BASE, ORACLES
from ._names import method_name
from ._scores import MeanScores
from ._settings import bases_shown

if TYPE_CHECKING:
    from ._comparison import Comparison

_HIDING = {
    "cap": "Each training row kept only a few of its labels, chosen at random.",
    "positives": "Labels of the training rows were hidden at random.",
    "long_tail": "Labels of the training rows were hidden, the rare ones more often.",
    "per_label": "Labels of the training rows were hidden, each label at a rate of its own.",
    "obvious": "Labels of the training rows were hidden, the obvious ones less often.",
    "cells": "Random cells of the training labels were marked as unknown.",
    "rows": "Random training rows lost all their labels.",
    "none": "Nothing was hidden, and the test labels were taken as given.",
}
_YARDSTICKS = {
    "ignore": "Ignoring the missing labels gives {:.3f}.",
    "complete": "Training on the complete labels gives {:.3f}.",
}


def summary(comparison: "Comparison") -> list[str]:
    """Return paragraphs: what was done, who leads on the main measure, and on the others."""
    settings = comparison.settings
    measures = sorted(settings["measures"], key=lambda measure: measure != "micro_f1")
    paragraphs = [_what_was_done(settings, len(comparison.failures), len(comparison.warnings))]
    for base in bases_shown(settings):
        main, *others = (MeanScores(comparison, name, base, readable=True) for name in measures)
        sentences = [_leader(main)]
        if not main.merits.empty:
            sentences += _context(main)
            if main.merits.shape[1] > 1:
                sentences.append(_evidence(main))
        if main.unranked:
            sentences.append(f"Left out for lack of a result: {_listed(main.unranked)}.")
        paragraphs.append(" ".join(sentences))
        if others:
            paragraphs.append(" ".join(map(_leader, others)))
    return [*paragraphs, *comparison._mixed_versions]


def mixed_versions(versions_by_run: list[str]) -> tuple[str, ...]:
    """Return a paragraph that says so if the runs come from several versions, and else none."""
    counts = Counter(sorted(versions_by_run))
    if len(counts) < 2:
        return ()
    shares = [f"{_counted(count, 'run')} of {versions}" for versions, count in counts.items()]
    return (f"These results mix {_listed(shares)}. A method may have changed in between.",)


def _what_was_done(settings: dict[str, Any], n_failures: int, n_warnings: int) -> str:
    n_methods = sum(method not in ORACLES for method in settings["methods"])
    hiding = _HIDING.get(
        settings["scheme"], f"The training labels were changed by the scheme {settings['scheme']}."
    )
    if settings.get("truth"):
        hiding = "The methods learned from the tags as recorded, and a fuller truth scored them."
    sentences = [
        f"This compares {_counted(n_methods, 'method')} on "
        f"{_counted(len(settings['datasets']), 'data set')}, with "
        f"{_counted(settings['repeats'], 'split')} of each into training and test rows.",
        hiding,
    ]
    if settings["rates"]:
        shares = _listed([f"{100 * rate:g}%" for rate in settings["rates"]])
        several = len(settings["rates"]) > 1
        sentences.append(
            f"The scores below average the rates {shares}."
            if several
            else f"The scheme was given the rate {shares}."
        )
    if settings.get("wrong"):
        sentences.append("Wrong tags were added to the training rows.")
    budgets = [Budget.of(method) for method in settings["methods"].values()]
    if any(budget.checked_rows for budget in budgets):
        sentences.append(
            "A method with checked rows was told the true labels of that many random training rows."
        )
    if any(budget.answers for budget in budgets):
        sentences.append(
            "A method with answers was told some true labels that the others were not."
        )
    alone = [method_name(name) for name, m in settings["methods"].items() if not m["needs_base"]]
    if alone and bases_shown(settings) != [NO_BASE]:
        sentences.append(f"The base classifier named below plays no part in {_listed(alone)}.")
    if n_failures:
        sentences.append(f"{_counted(n_failures, 'fit')} failed.")
    if n_warnings:
        sentences.append(
            f"The fits gave {_counted(n_warnings, 'warning')}, which the report lists."
        )
    return " ".join(sentences)


def _leader(scores: MeanScores) -> str:
    merits = scores.merits
    if merits.empty:
        return f"{scores.title}: no method has every result, so none can be called the best."
    means = merits.mean().round(12)
    leaders = list(means.index[means == means.max()])
    value = f"{_unsigned(scores, means.max()):.3f}"
    if len(merits) > 1:
        value += f" on average over {len(merits)} data sets"
    if len(means) == 1:
        return f"{scores.title}: {leaders[0]} scores {value}."
    direction = " (lower is better)" if scores.lower_is_better else ""
    verb = "does best" if len(leaders) == 1 else "tie for best"
    return f"{scores.title}{direction}: {_listed(leaders)} {verb}, at {value}."


def _context(scores: MeanScores) -> list[str]:
    merits = scores.merits
    means = merits.mean().round(12).sort_values(ascending=False, kind="stable")
    sentences, told = [], set(means.index[means == means.max()])
    if len(told) == 1 and len(means) > 1:
        best, second = means.index[:2]
        if len(merits) > 1:
            sentences.append(f"It is first on {statistics.wins(merits)[best]} of them.")
        sentences.append(f"Next comes {second}, at {_unsigned(scores, means[second]):.3f}.")
        told.add(second)
    ranked_rows = scores.mean.loc[scores.signed.dropna(how="all").index]
    for entry, values in ranked_rows.dropna(axis=1).items():
        method = scores.entries[entry][0]
        if method in _YARDSTICKS and entry not in told:
            mean = values.groupby(level="dataset").mean().mean()
            sentences.append(_YARDSTICKS[method].format(mean))
    return sentences


def _evidence(scores: MeanScores) -> str:
    too_few_sets = significance.why_no_set_tests(scores)
    if len(scores.mean) == 1 and not significance.why_no_split_tests(scores):
        worse = significance.worse_in_row(scores, 0)
        return f"{_lead(worse, 'the corrected t-test over the splits')} {too_few_sets}"
    if too_few_sets:
        within = significance.why_no_split_tests(scores)
        return f"{too_few_sets} {within or 'The tables mark the differences within each data set.'}"
    return _lead(significance.worse_overall(scores), "Wilcoxon's test over the data sets")


def _lead(worse: list[str], test: str) -> str:
    how = f"by {test}, with Holm's correction"
    if not worse:
        return f"No method is significantly behind the best ({how})."
    return f"The lead is significant over {_listed(worse)} ({how})."


def _unsigned(scores: MeanScores, merit: float) -> float:
    return (-merit if scores.lower_is_better else merit) + 0.0


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _listed(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
