"""A small table to try the commands on."""

import itertools
import os
from importlib.resources import files
from pathlib import Path

import pandas as pd

from .._io.writing import csv_text, write_text
from ..dataset import check_output


def example(folder: str | os.PathLike[str] = ".", *, overwrite: bool = False) -> list[Path]:
    """Write two small tables of repair tickets, to try the other commands on.

    The tickets are invented and model-labelled. Their wording is simple, so they show how the
    commands work, not how well.

    Parameters
    ----------
    folder : path, default="."
        An existing folder.
    overwrite : bool, default=False
        Whether to replace existing files.

    Returns
    -------
    list of Path
        ``tickets.csv``, from which every third tag was removed, and ``new.csv``, without tags.

    See Also
    --------
    recover : Put the missing tags back.
    train : Learn a tagger from the tickets.
    """
    tickets = complete_tickets()
    is_new = tickets["tags"] == ""
    is_kept = itertools.cycle([True, True, False])
    tickets["tags"] = [
        "|".join(tag for tag in cell.split("|") if next(is_kept)) for cell in tickets["tags"]
    ]
    tables = {
        Path(folder).expanduser() / "tickets.csv": tickets[~is_new],
        Path(folder).expanduser() / "new.csv": tickets[is_new].drop(columns="tags"),
    }
    for path in tables:
        check_output(path, overwrite=overwrite, chosen="folder")
    for path, table in tables.items():
        write_text(path, csv_text(table))
    return list(tables)


def complete_tickets() -> pd.DataFrame:
    """Return the tickets with all their tags. The last few have none, and serve as new rows."""
    with files(__package__).joinpath("tickets.csv").open("rb") as file:
        tickets = pd.read_csv(file, keep_default_na=False)
    tickets.insert(0, "id", [f"T{row + 1:03}" for row in range(len(tickets))])
    return tickets
