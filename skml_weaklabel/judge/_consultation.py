"""Asking one judge about the cells of one data set, and never twice about the same."""

import os
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from .._core.arrays import Array, MatrixLike
from .._core.messages import first_few, printable, with_options
from .._core.notices import warn
from .._core.progress import ProgressBar
from .._labels.space import LabelSpace
from ._address import origin
from ._file import AnswerLog, Cell, file_in_the_cache
from ._naming import model_name, saved_name
from ._question import UNUSABLE, Question, Reply
from ._replies import of_value
from ._rows import TableRows, UnseenRows, digest, one_line, rows_of
from ._server import Server
from ._settings import check_judge

REQUESTS_AT_ONCE = 4


class Consultation:
    """Making one checks the settings and reads the file. Only ``ask`` sends or writes."""

    def __init__(
        self,
        judge: Any,
        model: str | None,
        file: str | os.PathLike[str] | None,
        X: MatrixLike,
        roles: Mapping[str, Any] | None,
        space: LabelSpace,
        verbose: bool = False,
    ) -> None:
        check_judge(judge, model, file)
        self._judge, self._verbose = judge, verbose
        self._rows = rows_of(X, roles, only_shown=isinstance(judge, str))
        self._tags = space.names_or_numbers.tolist()
        self._descriptions = [one_line(str(text)) for text in space.descriptions_or_blanks]
        self._server: Server | None = None
        if isinstance(judge, str):
            assert model is not None
            self._require_words(space)
            self._server, self._name = Server(judge, model), saved_name(judge, model)
            # These answers may have been paid for, so they are kept even if nobody said where.
            file = file or file_in_the_cache(self._name)
        elif file is not None:
            if X is None:
                raise ValueError(
                    "Saved answers are tied to each row's content, so judge_answers needs X."
                )
            self._name = saved_name(judge, model_name(judge, model, Path(file).expanduser()))
        self._log = None if file is None else AnswerLog(file, self._name)
        self._replies: dict[Cell, Reply] = {} if self._log is None else self._log.read()
        self._from_file = set(self._replies)
        self._reused: set[Cell] = set()
        #: How many questions were ``asked``, ``reused``, ``unusable`` and ``failed`` so far.
        self.counts: Counter[str] = Counter()

    def saved(self) -> tuple[Array, Array, Array]:
        """Return the rows, labels and chances of the answers so far, for every copy of a row."""
        labels = defaultdict(list)
        for label in range(len(self._tags)):
            labels[self._tag_key(label)].append(label)
        found, n_reused = [], len(self._reused)
        for cell, reply in self._replies.items():
            own = list(product(self._rows_with(cell[0]), labels[cell[1]]))
            found += [(row, label, reply.chance) for row, label in own]
            if own and cell in self._from_file:
                self._reused.add(cell)
        self.counts["reused"] = len(self._reused)
        if self._log is not None and len(self._reused) > n_reused:
            _say(f"Judge: {len(self._reused):,} answer(s) are saved in {self._log.path}.")
        table = np.array(sorted(found), dtype=float).reshape(-1, 3)
        return table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2]

    def ask(self, rows: MatrixLike, labels: MatrixLike) -> Array:
        """Return each cell's chance of yes, or NaN. Only what has no answer yet is asked."""
        pairs = [(int(row), int(label)) for row, label in zip(rows, labels, strict=True)]
        row_keys = {row: self._rows.key(row) for row in {row for row, _ in pairs}}
        cells = [(row_keys[row], self._tag_key(label)) for row, label in pairs]
        questions: dict[Cell, Question] = {}
        for cell, (row, label) in zip(cells, pairs, strict=True):
            if cell not in self._replies and cell not in questions:
                text = self._rows.text(row)
                # A server can say nothing of a blank row, whereas a callable has its position.
                if text or self._server is None:
                    questions[cell] = Question(
                        row, text, self._tags[label], self._descriptions[label]
                    )
        self._reused |= self._from_file.intersection(cells)
        self.counts["reused"] = len(self._reused)
        if questions:
            self._put(questions)
        self._sum_up(questions)
        return np.array([self._replies.get(cell, UNUSABLE).chance for cell in cells], dtype=float)

    def _require_words(self, space: LabelSpace) -> None:
        has_names = space.names is not None and not all(str(tag).isdigit() for tag in self._tags)
        if not has_names and not all(self._descriptions):
            raise ValueError(
                with_options(
                    "A server can only judge tags that have names, and these have numbers. Name "
                    "the labels, describe each one in `guide=`, or leave out `judge=`."
                )
            )
        if not self._rows.has_words:
            raise ValueError(
                with_options(
                    "A server can only judge rows that it can read, and these have no column of "
                    "text or categories. Name one with `text=`, or leave out `judge=`."
                )
            )

    def _rows_with(self, key: str) -> list[int]:
        return [int(key)] if isinstance(self._rows, UnseenRows) else self._rows_by_key[key]

    @cached_property
    def _rows_by_key(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row in range(self._rows.n_rows):
            rows[self._rows.key(row)].append(row)
        return rows

    def _tag_key(self, label: int) -> str:
        return digest([str(self._tags[label]), self._descriptions[label]])

    def _put(self, questions: dict[Cell, Question]) -> None:
        if self._log is not None:
            self._log.prepare()
        if self._server is not None:
            self._announce(questions)
        with ProgressBar(desc="Judge", total=len(questions), disable=not self._verbose) as bar:
            if self._server is not None:
                self._ask_server(self._server, questions, bar)
            else:
                self._ask_callable(questions, bar)

    def _ask_callable(self, questions: dict[Cell, Question], bar: ProgressBar) -> None:
        for cell, question in questions.items():
            self._keep(cell, question, of_value(self._judge(question)))
            bar.update()

    def _ask_server(
        self, server: Server, questions: dict[Cell, Question], bar: ProgressBar
    ) -> None:
        errors: list[Exception] = []

        def ask(cell: Cell) -> None:
            # Each thread saves its own answer, so one that comes after Ctrl-C is kept too.
            try:
                if (reply := server(questions[cell])) is not None:
                    self._keep(cell, questions[cell], reply)
            except Exception as error:
                errors.append(error)
                server.stop()

        first, *others = questions
        with server, ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
            try:
                # The first goes alone, so that a wrong key or model costs one question.
                for cells in ([first], others):
                    for _ in as_completed([pool.submit(ask, cell) for cell in cells]):
                        if errors:
                            raise errors[0]
                        bar.update()
            finally:
                server.stop()
                pool.shutdown(cancel_futures=True)

    def _keep(self, cell: Cell, question: Question, reply: Reply) -> None:
        if self._log is not None:
            self._log.add(cell, question.tag, reply)
        self._replies[cell] = reply

    def _announce(self, questions: dict[Cell, Question]) -> None:
        assert isinstance(self._rows, TableRows)
        n_rows = len({row for row, _ in questions})
        columns = first_few(list(map(printable, self._rows.shown)), 12)
        _say(
            f"Sending {n_rows:,} row(s) to the judge at {origin(self._judge)}, in "
            f"{len(questions):,} question(s). Columns sent: {columns}."
        )

    def _sum_up(self, questions: dict[Cell, Question]) -> None:
        chances = [self._replies[cell].chance for cell in questions if cell in self._replies]
        unusable, failed = int(np.isnan(chances).sum()), len(questions) - len(chances)
        self.counts.update(asked=len(questions), unusable=unusable, failed=failed)
        if self._server is not None or self._log is not None or self._verbose:
            place = "" if self._log is None else f" Its model-labelled answers: {self._log.path}"
            _say(
                f"Judge: {len(questions):,} asked, {self.counts['reused']:,} reused, "
                f"{unusable:,} unusable, {failed:,} failed.{place}"
            )
        if failed:
            warn(
                f"{failed:,} of {len(questions):,} question(s) to the judge failed, also when "
                "retried. The result does without them, and another run asks them again."
            )
        if self._server is not None and unusable > len(questions) / 2:
            warn(
                f"{unusable:,} of the judge's {len(chances):,} replies were neither yes nor no, "
                "and count for nothing. Try a model that follows instructions."
            )


def _say(text: str) -> None:
    # Not a warning, since a filter must not hide that rows leave the machine.
    print(text, file=sys.stderr, flush=True)
