"""The settings of the commands that learn. ``--help`` reads them, so they need no NumPy."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._core.choices import UNTAGGED

AnswerPaths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None
#: The aims of ``suggest`` that ask about whole rows, with those of ``Review.ask_rows``.
ROW_AIMS = {"rows": "measure", "fix-rows": "fix"}


def _flag(
    help: str, metavar: str | None, type: type = str, default: Any = None, **more: Any
) -> Any:
    """Declare a setting that is also a flag. Its metadata are the arguments of ``add_argument``."""
    return field(default=default, metadata={"help": help, "metavar": metavar, "type": type, **more})


@dataclass(frozen=True)
class Settings:
    """How to learn from a file: the keyword arguments that the workflows share.

    :func:`suggest`, :func:`audit`, :func:`recover` and :func:`train` take each of these by name.

    Parameters
    ----------
    answers : path or list of paths, optional
        Files of rows that a person checked, or of single answers, as :func:`suggest` asks for
        them. They add up, and the later answer stands.
    guide : path, optional
        A table of the tags' descriptions, aliases and parents, and of those never to be guessed.
    embed : str, optional
        The name or folder of a sentence-transformers model, to add its view of the text and tags.
    embed_prompt : str, optional
        What to put before each text that is embedded. By default the model's own prompts.
    judge : str or callable, optional
        A model to ask about doubtful cells: the URL of an OpenAI-compatible server, or a function.
    judge_model : str, optional
        The name of the model on that server, or that under which a function's answers are saved.
    judge_budget : int, optional
        The most cells that the judge is asked about, saved answers included. By default 1,000.
    judge_answers : path, optional
        The file in which the judge's answers are saved. By default ``judge-answers.csv``.
    groups : str, optional
        A column whose equal values mark related rows, which then never help to score each other.
        It is no feature.
    missing_rate : float, optional
        The share of the true positives that is missing. By default it is estimated.
    cardinality : float, optional
        The true mean number of labels per row, to state instead of ``missing_rate``.
    max_labels : int, optional
        A limit on the labels recorded per row. By default it is detected.
    untagged : {"auto", "skipped", "empty"}, default="auto"
        Whether the rows without tags were skipped, or need none. With ``"auto"``, :func:`recover`
        and :func:`train` stop if there are many and neither the data nor the answers can tell.
    seed : int, default=0
        The random seed.
    verbose : bool, default=False
        Whether to show progress.

    See Also
    --------
    skml_weaklabel.load : The arguments that say how to read the file.
    """

    # A field that ModelSettings has too reaches the model by its name.
    answers: AnswerPaths = _flag(
        "checked rows or other answers; repeat it for more files, of which the later wins",
        "FILE",
        Path,
        action="append",
    )
    guide: str | os.PathLike[str] | None = _flag(
        "a table of the tags' descriptions, aliases and parents", "FILE", Path
    )
    embed: str | None = _flag(
        "a sentence-transformers model for the text, by name or folder (the embed extra)", "MODEL"
    )
    embed_prompt: str | None = _flag(
        "what to put before each embedded text (default: the model's own prompts)", "TEXT"
    )
    judge: Any = _flag(
        "an OpenAI-compatible server, which is sent some rows to judge (the judge extra)", "URL"
    )
    judge_model: str | None = _flag("the name of the model on that server", "NAME")
    judge_budget: int | None = _flag(
        "the most cells to ask the judge about, saved answers included (default: 1000)", "N", int
    )
    judge_answers: str | os.PathLike[str] | None = _flag(
        "where the judge's answers are saved (default: judge-answers.csv)", "FILE", Path
    )
    groups: str | None = _flag(
        "a column that marks related rows, which never help to score each other", "COLUMN"
    )
    missing_rate: float | None = _flag(
        "share of the true positives that is missing (default: estimated)", "SHARE", float
    )
    cardinality: float | None = _flag(
        "the true mean number of labels per row, in place of --missing-rate", "MEAN", float
    )
    max_labels: int | None = _flag(
        "a limit on the labels recorded per row (default: detected)", "N", int
    )
    untagged: str = _flag(
        "whether the rows without tags were skipped, or need none (default: %(default)s)",
        None,
        default="auto",
        choices=UNTAGGED,
    )
    seed: int = _flag("random seed (default: %(default)s)", "SEED", int, default=0)
    verbose: bool = False
