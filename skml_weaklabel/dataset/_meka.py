"""MEKA's options, which live in the relation name."""

import re

from ._arff.errors import ArffError, shown


def meka_label_count(relation: str) -> int | None:
    """Return the value of ``-C``: positive if the labels come first, negative if last."""
    options = relation.partition(":")[2]
    for flag in ("-C", "-c"):
        # Weka's filters append their own "-weka.filters..." text with no space before it.
        given = re.findall(rf"(?<!\S){flag}\s+(\S+?)(?=-weka\.|\s|$)", options)
        if not given:
            continue
        if not re.fullmatch(r"[+-]?[0-9]{1,9}", given[0]) or int(given[0]) == 0:
            raise ArffError(f"{flag} needs a label count other than 0; found {shown(given[0])}")
        return int(given[0])
    return None


def may_be_stale(relation: str) -> bool:
    """Tell whether a Weka filter, which may move attributes, ran after the options were set."""
    return "weka.filters" in relation.partition(":")[2]


def meka_relation(relation: str, count: int) -> str:
    """Return ``relation`` with ``-C count`` as its only label count."""
    name, _, options = relation.partition(":")
    others = re.sub(r"(?<!\S)-[Cc]\s+[+-]?[0-9]+", "", options).split()
    return " ".join([f"{name}:", "-C", str(count), *others])
