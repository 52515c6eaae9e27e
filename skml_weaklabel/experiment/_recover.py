"""Completing the labels of a file."""

from pathlib import Path
from typing import Any

import pandas as pd

from .._core.labels import parse_labels
from ..dataset import ArffLimits, Dataset
from ..dataset._arff.source import Source
from ..dataset._hierarchy import with_parents
from ..dataset._relabel import relabelled_lines
from ..dataset._save import Destination


def recover_file(
    data: Dataset, origin: Path, output: Path, recoverer: Any, overwrite: bool, limits: ArffLimits
) -> pd.DataFrame:
    """Copy ``origin``, which ``data`` was loaded from, with completed labels; count the changes.

    ``recoverer`` is fitted in place.
    """
    if not origin.is_file():
        raise ValueError(f"{origin} is read twice, so it must be a regular file, not a pipe.")
    dialect = data._schema.dialect if data._schema else None
    destination = Destination(output, data, dialect or "mulan", overwrite)
    known = parse_labels(data.y, data.label_encoding)
    recoverer.set_params(label_encoding=data.label_encoding)
    labels = with_parents(data, recoverer.fit_recover(data.X, data.y), known.irrelevant)

    source = Source(origin, limits)
    lines = relabelled_lines(source, data, labels)
    destination.write(lines, source.encoding or "utf-8")
    before, after = known.relevant.sum(axis=0), labels.sum(axis=0)
    return pd.DataFrame(
        {"before": before, "added": after - before, "after": after}, data.label_names
    )
