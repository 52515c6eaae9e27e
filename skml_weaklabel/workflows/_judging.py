"""Where a command keeps its judge's answers."""

from collections.abc import Sequence
from pathlib import Path

from .._core.messages import with_options
from .._io.writing import is_same_file
from ..judge import check_judge
from ._settings import Settings

USUAL_FILE = Path("judge-answers.csv")


def judges_file(settings: Settings, inputs: Sequence[Path]) -> Path | None:
    """Check the judge's settings before anything is read, and return its file, if it has one."""
    file = settings.judge_answers
    if file is None and settings.judge is not None:
        file = USUAL_FILE
    check_judge(settings.judge, settings.judge_model, file, settings.judge_budget)
    if file is None:
        return None
    path = Path(file).expanduser()
    # The file of a new review is among the inputs, and does not exist yet.
    if any(_is_same_place(path, other) for other in inputs):
        raise ValueError(
            f"{path} cannot hold both a judge's model-labelled answers and your own. "
            + with_options("Give `answers=` and `judge_answers=` different files.")
        )
    return path


def protect_judges_file(output: Path, file: Path | None) -> None:
    if file is not None and _is_same_place(output, file):
        raise ValueError(f"{output} is where the judge's answers are saved. Choose another name.")


def _is_same_place(path: Path, other: Path) -> bool:
    return is_same_file(path, other) or path.resolve() == other.resolve()
