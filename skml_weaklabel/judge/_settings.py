"""What the four settings of a judge must be, alone and together."""

import os
from pathlib import Path
from typing import Any

from .._core.messages import with_options
from .._core.notices import import_extra
from .._core.parameters import CALLABLE, NONE, Rule, integer
from ._address import check_url
from ._file import check_file

JUDGE_RULES = {
    # A rule's refusal repeats the value, so a URL, which may hold a password, is checked apart.
    "judge": NONE | CALLABLE | Rule("a URL", lambda value: isinstance(value, str)),
    "judge_model": NONE
    | Rule("a model's name", lambda value: isinstance(value, str) and bool(value.strip())),
    "judge_budget": NONE | integer(0),
    "judge_answers": NONE
    | Rule("a path", lambda value: isinstance(value, str | os.PathLike) and value != ""),
}
#: The settings of a model that has no judge.
NO_JUDGE: dict[str, Any] = dict.fromkeys(JUDGE_RULES)


def check_judge(judge: Any, model: str | None, file: Any = None, budget: Any = None) -> None:
    """Refuse settings that do not go together. It needs no data, and sends nothing."""
    given = {"judge": judge, "judge_model": model, "judge_answers": file, "judge_budget": budget}
    for name, value in given.items():
        JUDGE_RULES[name].check(name, value)
    if isinstance(judge, str):
        check_url(judge)
        if model is None:
            raise ValueError(
                with_options("A judge's URL needs `judge_model=`, the model's name on that server.")
            )
        import_extra("openai", "judge")
    elif judge is None and (stray := [name for name in given if given[name] is not None]):
        raise ValueError(
            with_options(f"`{stray[0]}=` does nothing without `judge=`. Give both, or neither.")
        )
    if file is not None:
        check_file(Path(file).expanduser())
