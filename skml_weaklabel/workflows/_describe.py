"""The statistics of a file."""

import os
from dataclasses import dataclass
from typing import Any

from ..dataset import Dataset, load_arff
from ..dataset import describe as describe_dataset


@dataclass(frozen=True, eq=False)
class DescribeResult:
    """What :func:`describe` found.

    Parameters
    ----------
    data : Dataset
        The file as it was read.
    statistics : dict
        The figures that :func:`skml_weaklabel.dataset.describe` gives for it.
    """

    data: Dataset
    statistics: dict[str, Any]


def describe(file: str | os.PathLike[str], **file_options: Any) -> DescribeResult:
    """Read a data file, and count its rows, features and labels.

    Parameters
    ----------
    file : path
        A Mulan or MEKA ARFF file.
    **file_options
        How to read the file: ``xml``, ``label_count``, ``label_location``, ``label_encoding``,
        ``id_columns`` and ``limits``, which go to :func:`~skml_weaklabel.dataset.load_arff`.

    Returns
    -------
    DescribeResult
        The data and its statistics.
    """
    data = load_arff(file, **file_options)
    return DescribeResult(data, describe_dataset(data))
