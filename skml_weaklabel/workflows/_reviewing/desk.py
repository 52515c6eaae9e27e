"""What a served page talks to: it hands out questions, and takes their answers."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..._core.messages import for_shell, printable
from ..._io.writing import is_stream
from ..._labels.answers import SAMPLED
from ...dataset import Dataset
from .._answers.tables import USUAL_JOURNAL
from .._commands import next_steps
from .._session import Session
from .advice import Advice
from .asking import Asking
from .cards import Json, Subject
from .changes import WatchedFile
from .claim import claimed
from .holds import Holds
from .journal import Journal
from .lines import Said
from .page import served_page
from .results import audit_page, completed_file, completed_name
from .tags import Tags
from .updates import Updates


class ConflictError(Exception):
    """Someone else has answered about some rows since they were shown."""

    def __init__(self, others: list[Json]) -> None:
        super().__init__("This was answered elsewhere meanwhile.")
        #: The latest answer about each such row, as a question from the history.
        self.others = others


@contextmanager
def claim_desk(
    file: str | os.PathLike[str],
    options: dict[str, Any],
    reviewer: str = "",
    on_load: Callable[[Dataset], object] | None = None,
) -> Iterator[Callable[[], "Desk"]]:
    """Claim the last file of answers, and yield the function that reads the data and fits."""
    answers = options.get("answers") or USUAL_JOURNAL
    *files, path = Session(file, options | {"answers": answers}).answer_files
    earlier = Session(file, options | {"answers": files}, on_load)
    if is_stream(earlier.file):
        raise ValueError(f"{file} can be read only once. Save it as a file, and review that.")
    with claimed(path, files):
        yield lambda: Desk(earlier, path, reviewer.strip())


class Desk:
    """Call it from one thread; only ``audit`` and ``completed`` may run on others.

    A ``tab`` is any name by which an open page is known.
    """

    def __init__(self, earlier: Session, path: Path, reviewer: str) -> None:
        self._earlier, self._reviewer = earlier, reviewer
        self._data_file = WatchedFile(earlier.file)
        self._journal = Journal(earlier, path)
        session = self._journal.open()
        self._updates = Updates(Advice.fitted(session), self._journal.session)
        self._asking = Asking(earlier, self._journal, reviewer)
        self._tags, self._holds = Tags(session), Holds()

    def page(self) -> str:
        file, tags = self._earlier.file, self._tags.for_the_page()
        return served_page(file.name, tags, self._reviewer, completed_name(file))

    def next(self, tab: str, aim: str | None, tag: str | None = None) -> Json:
        """Give a tab questions that nobody else has. Without an ``aim``, go on as before."""
        if aim is None:
            aim, tag = self._last_aim()
        advice, held = self._updates.advice, self._holds.of_others(tab)
        chosen = (
            [] if self._data_file.has_changed else self._asking.choose(aim, tag or "", advice, held)
        )
        self._holds.give(tab, (said.row for said in chosen))
        questions = [self._asking.question(said, advice) for said in chosen]
        return {"aim": aim, "tag": tag, "questions": questions, "status": self.status(tab)}

    def answer(self, answers: Sequence[Said], versions: Sequence[str]) -> None:
        """Put answers on disk. ``versions`` are those that their questions came with."""
        self.catch_up()
        answers = list(map(self._checked, answers))
        if len({said.row for said in answers}) < len(answers):
            raise ValueError("A row has two answers. Send one.")
        shown = {said.row: version for said, version in zip(answers, versions, strict=True)}
        changes, journal = list(filter(self._is_a_change, answers)), self._journal
        rows = [said.row for said in changes if shown[said.row] != journal.version(said.row)]
        if latest := [said for row in rows for said in journal.about(row)[-1:]]:
            raise ConflictError([self.earlier_question(said.subject) for said in latest])
        if changes:
            journal.add(changes)
            self._take_in(changes)

    def earlier_question(self, subject: Subject) -> Json:
        return self._asking.earlier_question(subject, self._updates.advice)

    def history(self) -> list[Json]:
        return self._asking.history()

    def similar(self, row: int) -> list[Json]:
        return self._asking.similar(row, self._updates.advice)

    def status(self, tab: str = "") -> Json:
        """Say how far the review is. Asking also shows that the tab is still open."""
        self._holds.renew(tab)
        # Read in this order: once no update runs, the advice is the latest.
        is_updating, advice = self._updates.is_running, self._updates.advice
        journal = self._journal
        others = [said for said in journal.in_force() if not isinstance(said.answer, list)]
        n_skipped = sum(said.answer is None for said in others)
        return {
            "file": printable(str(journal.path)),
            "checked": self._asking.n_checked,
            "singles": len(others) - n_skipped,
            "skipped": n_skipped,
            "measure": advice.measure,
            "isUpdating": is_updating,
            "neediest": advice.neediest,
            "madeTags": self._tags.made,
            "isHalted": self._data_file.has_changed,
            "problem": self._problem(),
            "notices": [self.worded(notice) for notice in advice.notices],
        }

    def leave(self, tab: str) -> None:
        self._holds.give(tab, [])

    def catch_up(self) -> None:
        """Take in what another program has done to the file of answers."""
        if self._journal.catch_up():
            self._take_in(self._journal.standing.values())

    def commands(self) -> dict[str, str]:
        return next_steps(self._journal.session())

    def audit(self) -> bytes:
        return audit_page(self._journal.session())

    def completed(self) -> bytes:
        return completed_file(self._journal.session())

    def worded(self, error: Exception | str) -> str:
        """Return an error or a notice as the command would print it."""
        if isinstance(error, OSError) and error.filename:
            return f"{error.filename}: {error.strerror}."
        flags = {*vars(self._earlier.settings), *self._earlier.reading}
        return for_shell(error, flags) or type(error).__name__

    def _last_aim(self) -> tuple[str, str | None]:
        own = [said for said in self._journal.standing.values() if said.reviewer == self._reviewer]
        if not own or own[-1].chosen == SAMPLED:
            return "sample", None
        return "mistakes" if own[-1].tag is None else "tag", own[-1].tag

    def _checked(self, said: Said) -> Said:
        self._asking.require_row(said.row)
        if said.answer is not None and isinstance(said.answer, list) != (said.tag is None):
            raise ValueError("A row takes a list of tags, and a single tag takes true or false.")
        if said.tag is not None and said.chosen == SAMPLED:
            raise ValueError("Only whole rows are sampled.")
        tag = None if said.tag is None else self._tags.spelt([said.tag])[0]
        answer = self._tags.spelt(said.answer) if isinstance(said.answer, list) else said.answer
        offered, reviewer = list(self._tags.made), said.reviewer.strip()
        return replace(said, tag=tag, answer=answer, reviewer=reviewer, offered=offered)

    def _is_a_change(self, said: Said) -> bool:
        """A page whose reply got lost sends the same answer again."""
        return not any(
            latest.tag == said.tag and _as_a_set(latest.answer) == _as_a_set(said.answer)
            for latest in self._journal.about(said.row)[-1:]
        )

    def _take_in(self, answers: Iterable[Said]) -> None:
        for said in answers:
            self._tags.learn(said.tags)
        self._updates.request()

    def _problem(self) -> str:
        if self._data_file.has_changed:
            return (
                f"{printable(self._earlier.file.name)} has changed since it was read, so no more "
                f"of its rows are handed out. Your answers are safe in {self._journal.path}. Stop "
                "review and start it again, and it goes on with the file as it is now."
            )
        if (error := self._updates.error) is not None:
            return f"The suggestions and the estimate could not be updated: {self.worded(error)}"
        return ""


def _as_a_set(answer: list[str] | bool | None) -> set[str] | bool | None:
    return set(answer) if isinstance(answer, list) else answer
