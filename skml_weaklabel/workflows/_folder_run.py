"""Putting a folder's tagged files in their places, and telling what became of each."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from .._core.messages import Message, first_few, with_options
from .._core.notices import warn
from .._core.progress import ProgressBar
from .._io.writing import atomic_file
from ._file_tagger import FileTagger, Tally
from ._folder_workers import Outcome, Task, outcomes

_MOST_CAUSES, _MOST_NAMES = 3, 30


def tag_folder(
    tagger: FileTagger,
    outputs: dict[Path, Path],
    output_folder: Path,
    n_jobs: int | None,
    scheduler: str | None,
    verbose: bool,
) -> Tally:
    """Write the output of every file that can be tagged, and then raise if any could not."""
    report = _Report(len(outputs), output_folder)
    bar = ProgressBar(desc="Tagging", total=len(outputs), unit=" files", disable=not verbose)
    with bar, _drafts_in(output_folder) as drafts:
        # The largest go first, so that no worker is left alone with one at the end.
        files = sorted(outputs, key=lambda file: -file.stat().st_size)
        file_of = {
            Task(file.absolute(), drafts / f"{number}-{outputs[file].name}"): file
            for number, file in enumerate(files)
        }
        try:
            with closing(outcomes(tagger, list(file_of), n_jobs, scheduler)) as finished:
                for outcome in finished:
                    file = file_of[outcome.task]
                    if isinstance(outcome.result, Tally):
                        _publish(outcome.task.draft, outputs[file])
                    report.add(file, outputs[file], outcome)
                    bar.update()
        except BaseException:
            if report.n_written:
                warn("Stopped early. " + report.how_far("To go on, run"))
            raise
        finally:
            report.pass_on_warnings()
    report.raise_for_failures()
    return report.tally


@contextmanager
def _drafts_in(folder: Path) -> Iterator[Path]:
    """Workers write here, so one that is killed or outlives the command leaves nothing behind."""
    is_new = not folder.exists()
    drafts = folder.absolute() / f".tagging-{secrets.token_hex(8)}"
    drafts.mkdir(parents=True)
    try:
        yield drafts
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
        if is_new:
            with suppress(OSError):  # It stays if it holds anything.
                folder.rmdir()


def _publish(draft: Path, output: Path) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    # A copy, unlike a rename, keeps the mode of a file that it replaces, and any link to it.
    with draft.open("rb") as source, atomic_file(output) as target:
        shutil.copyfileobj(source, target)
    draft.unlink()


class _Report:
    def __init__(self, n_files: int, output_folder: Path) -> None:
        self.tally, self.n_written = Tally(), 0
        self._n_files, self._output_folder = n_files, output_folder
        self._failures: dict[Path, str] = {}
        self._files_warned: dict[tuple[str, Any], list[Path]] = {}

    def add(self, file: Path, output: Path, outcome: Outcome) -> None:
        for warning in outcome.warnings:
            self._files_warned.setdefault(warning, []).append(file)
        if isinstance(outcome.result, Tally):
            self.tally.add(outcome.result)
            self.n_written += 1
            return
        task = outcome.task
        names = {str(task.draft): str(output), task.draft.name: output.name}
        cause = _renamed(outcome.result, names | {str(task.file): str(file)})
        self._failures[file] = cause if cause.startswith(str(file)) else f"{file}: " + cause

    def pass_on_warnings(self) -> None:
        for (text, category), files in self._files_warned.items():
            warn(f"{first_few(sorted(map(str, files)), _MOST_CAUSES)}: " + text, category)

    def how_far(self, way_on: str) -> str:
        written = (
            f"{self.n_written} of {self._n_files} files were written to {self._output_folder}."
        )
        return written + with_options(f" {way_on} it again with `skip_existing=True`.")

    def raise_for_failures(self) -> None:
        if not (failed := sorted(self._failures)):
            return
        names = first_few(list(map(str, failed)), _MOST_NAMES)
        message = f"Not tagged: {names}. " + self.how_far("Mend or remove the others, and run")
        for file in failed[:_MOST_CAUSES]:
            cause = self._failures[file]
            message += "\n" + cause + ("" if cause.endswith(".") else ".")
        raise ValueError(message)


def _renamed(text: Any, names: dict[str, str]) -> Any:
    """Put the user's paths in place of a worker's, and keep the arguments in a message marked."""
    if isinstance(text, Message):
        return Message(*(_renamed(part, names) for part in text.parts))
    for old, new in names.items() if isinstance(text, str) else ():
        text = text.replace(old, new)
    return text
