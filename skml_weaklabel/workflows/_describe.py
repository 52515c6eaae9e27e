"""The statistics of a file."""

import os
from dataclasses import dataclass
from typing import Any

from .._labels.guide_table import as_guide
from .._labels.merging import Merging
from ..dataset import Dataset, load, open_guide, with_guide
from ..dataset import describe as describe_dataset


@dataclass(frozen=True, eq=False)
class DescribeResult:
    """What :func:`describe` found.

    Parameters
    ----------
    data : Dataset
        The file as it was read. For a table, its ``roles`` tell what each column was taken for.
    statistics : dict
        The figures that :func:`skml_weaklabel.dataset.describe` gives for it.

    See Also
    --------
    skml_weaklabel.workflows.describe : The statistics of a data file.
    """

    data: Dataset
    statistics: dict[str, Any]


def describe(
    file: str | os.PathLike[str], *, guide: Any = None, **file_options: Any
) -> DescribeResult:
    """Read a data file, and count its rows, features and labels.

    Parameters
    ----------
    file : path
        A table, or any other file that :func:`~skml_weaklabel.dataset.load` reads.
    guide : path, DataFrame or dict, optional
        A guide to the tags. They are then counted with their aliases, and with its further tags.
    **file_options
        How to read the file: the arguments of :func:`~skml_weaklabel.dataset.load`.

    Returns
    -------
    DescribeResult
        The data and its statistics.

    See Also
    --------
    skml_weaklabel.dataset.describe : The statistics of a data set.
    skml_weaklabel.load : Load a file of any supported format.
    """
    file_options.setdefault("sparse_labels", "auto")
    table, data = open_guide(guide), load(file, **file_options)
    merging = Merging.of(as_guide(table, data.label_names), data.label_names)
    merging.warn_of_misspellings()
    data = with_guide(data, merging)
    return DescribeResult(data, describe_dataset(data))
