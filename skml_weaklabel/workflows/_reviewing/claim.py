"""Making sure that a file of answers is one that this review alone may write to."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..._core.messages import Message, Option
from ..._core.notices import import_extra
from ..._io.writing import is_stream, require_folder_of
from .._answers.files import unused_name
from .._answers.tables import AnswerTable
from .changes import signature


@contextmanager
def claimed(path: Path, earlier: Sequence[Path]) -> Iterator[None]:
    """Keep every other review from writing to ``path``. The system ends this at a kill, too."""
    require_folder_of(path)
    if path.suffix.lower() != ".csv" or is_stream(path):
        fault = f"review writes its answers to a .csv file, and {path} is none."
        raise _not_for_review(fault, path, earlier)
    if signature(path):
        require_ours(AnswerTable.read(path), earlier)
    filelock, target = import_extra("filelock", "serve"), path.resolve()
    lock = filelock.FileLock(target.with_name(f".{target.name}.lock"), timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise FileExistsError(
            f"Another review is writing to {path}. Open the address that it printed: several "
            "people can work there at once, each under their own name. Or stop it first."
        ) from None
    try:
        yield
    finally:
        lock.release()


def require_ours(table: AnswerTable, earlier: Sequence[Path]) -> None:
    """Other files are read by what their author seems to have meant, which new lines could sway."""
    if not table.has_both_kinds:
        fault = f"review did not write {table.path}, and leaves it as it is."
        raise _not_for_review(fault, table.path, earlier)


def _not_for_review(fault: str, path: Path, earlier: Sequence[Path]) -> ValueError:
    paths = [*earlier, path] if path.exists() else list(earlier)
    names = list(map(str, [*paths, path.with_name(unused_name(path.parent, paths))]))
    flags = " ".join(f"--answers {shlex.quote(name)}" for name in names)
    option = Option("answers", repr(names), shell=flags)
    return ValueError(Message(fault, " Name a file for the new answers last: ", option))
