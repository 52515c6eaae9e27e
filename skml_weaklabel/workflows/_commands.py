"""Shell commands that go on with a session: the same file, settings and answers."""

import os
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields
from itertools import groupby
from pathlib import Path
from typing import Any

from .._core.messages import Option
from .._io.limits import FileLimits
from .._io.text_files import without_compression_suffix
from .._io.writing import numbered_names
from ..dataset import companions_written
from ._session import Session

_COLUMN_LISTS = ("labels", "id_columns", "ignore", "text")
_WITHOUT_A_FLAG = ("like", "label_names", "sparse")
_IS_WINDOWS = os.name == "nt"


def command(
    session: Session, name: str, *arguments: str | Path, more_answers: Sequence[str | Path] = ()
) -> str:
    """Return a whole command, to be pasted in the folder that the session was started in.

    A file among the ``arguments`` must be a ``Path``, so that its name is never taken for a flag.
    If some options are ``only_in_python``, the command names them in a flag that is refused, since
    without them it would run, and read other data.
    """
    words: list[str | Path] = ["skml-weaklabel", name, session.file]
    for option, value in _options(session).items():
        if _has_flag(option, value):
            words += _flag_words(option, value)
    for path in (*session.answer_files, *more_answers):
        words += ["--answers", Path(path)]
    words += arguments
    if lacking := only_in_python(session):
        words.append("--only-in-python=" + ",".join(lacking))
    quoted = _quoted_for_windows if _IS_WINDOWS else _quoted_for_posix
    return " ".join(quoted(_as_text(word)) for word in words)


def next_steps(
    session: Session,
    more_answers: Sequence[str | Path] = (),
    *,
    taken: Collection[Path] = (),
    audit_flags: Sequence[str] = (),
) -> dict[str, str]:
    """Return the commands ``audit``, ``recover`` and ``train``, each under a caption.

    No output exists yet, or is one of the files in ``taken``, which are about to be written.
    """

    def writing(output: Path, name: str, *flags: str) -> str:
        return command(session, name, *flags, "-o", output, more_answers=more_answers)

    report, model = free_name("audit", ".html", taken), free_name("tagger", ".skml", taken)
    copy = next(
        path
        for path in names_for_a_copy(session.file)
        if _are_free([path, *companions_written(path, session.file, session.reading)], taken)
    )
    return {
        "Report how much is missing": writing(report, "audit", *audit_flags),
        "Write a copy with the missing tags filled in": writing(copy, "recover"),
        "Train a tagger for new rows": writing(model, "train"),
    }


def only_in_python(session: Session) -> list[str]:
    """Name the session's options that no flag can state."""
    return [name for name, value in _options(session).items() if not _has_flag(name, value)]


def free_name(stem: str, suffix: str, taken: Collection[Path]) -> Path:
    paths = map(Path, numbered_names(stem, suffix))
    return next(path for path in paths if _are_free([path], taken))


def names_for_a_copy(file: Path) -> Iterator[Path]:
    """Whatever the data's own suffixes are, a completed copy may have them."""
    stem = without_compression_suffix(file).stem
    return map(Path, numbered_names(f"{stem}-recovered", file.name.removeprefix(stem)))


def _are_free(paths: list[Path], taken: Collection[Path]) -> bool:
    avoided = {path.resolve() for path in taken}
    return not any(os.path.lexists(path) or path.resolve() in avoided for path in paths)


def _options(session: Session) -> dict[str, Any]:
    """Return what is not as a command without flags would have it, apart from the answers."""
    settings = [each for each in fields(session.settings) if each.metadata]
    defaults = {each.name: each.default for each in settings} | {"label_location": "end"}
    given = session.reading | {each.name: getattr(session.settings, each.name) for each in settings}
    del given["answers"]
    if callable(given["judge"]):
        del given["judge_model"]
    # A command chooses sparse labels by itself only where the result is the same.
    if given["sparse_labels"] in ("auto", False):
        del given["sparse_labels"]
    return {
        name: [value] if name in _COLUMN_LISTS and isinstance(value, str) else value
        for name, value in given.items()
        if value is not None and (defaults.get(name) is None or value != defaults[name])
    }


def _has_flag(name: str, value: Any) -> bool:
    if name in _COLUMN_LISTS:
        return not any("," in column for column in value)
    if name in ("xml", "judge", "guide"):
        return isinstance(value, str | os.PathLike)
    # Before Python 3.13, argparse drops this value even after an equals sign.
    return name not in _WITHOUT_A_FLAG and value != "--"


def _flag_words(name: str, value: Any) -> list[str]:
    if name == "limits":
        usual = vars(FileLimits())
        changed = [f"{limit}={n}" for limit, n in vars(value).items() if n != usual[limit]]
        return [word for limit in changed for word in ("--limit", limit)]
    if name in ("row_per_tag", "sparse_labels"):
        return [Option(name, str(bool(value))).as_flag()]
    flag, text = Option(name).as_flag(), ",".join(value) if name in _COLUMN_LISTS else str(value)
    if name == "separator" and text == "\t":
        text = "tab"
    # On its own, such a value would be taken for a flag, or be dropped by PowerShell.
    return [f"{flag}={text}"] if text.startswith("-") or not text else [flag, text]


def _as_text(word: str | Path) -> str:
    looks_like_a_flag = isinstance(word, Path) and str(word).startswith("-")
    return os.path.join(os.curdir, word) if looks_like_a_flag else str(word)


def _quoted_for_posix(word: str) -> str:
    """Quote a word, and spell out the characters that a page or a terminal would change."""
    pieces = []
    # A line break stays as it is, since $(...) would drop it.
    for is_plain, characters in groupby(word, lambda each: each.isprintable() or each == "\n"):
        run = "".join(characters)
        if is_plain:
            pieces.append(shlex.quote(run))
        else:
            octal = "".join(f"\\{byte:03o}" for byte in os.fsencode(run))
            pieces.append(f"\"$(printf '{octal}')\"")
    return "".join(pieces) or "''"


def _quoted_for_windows(word: str) -> str:
    """Quote for cmd and PowerShell. ``list2cmdline`` would leave their ``|`` and ``;`` bare."""
    if re.fullmatch(r"[\w.:\\/=+-]+", word):
        return word
    # Backslashes escape only where they stand before a quote.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'
