"""The table of every tag's figures, which ``train`` and ``evaluate`` can write."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from .._io.writing import is_same_file
from ..dataset import check_table_name, write_frame
from ._session import Session

_DECIMALS = 4


def check_report(report: Path, session: Session, models: Sequence[Path], overwrite: bool) -> None:
    """Refuse a report that cannot be written, or that would replace an input or a model."""
    # The model that train writes may not exist yet.
    if any(is_same_file(report, model) or report.resolve() == model.resolve() for model in models):
        raise ValueError(f"{report} is the model. Give the report a file of its own.")
    session.check_output(report, overwrite)
    check_table_name(report)


def write_report(by_tag: pd.DataFrame, report: Path) -> None:
    write_frame(by_tag.round(_DECIMALS).reset_index(), report)
