"""Which rows to put to a person next, and what to show of each."""

import zlib
from collections.abc import Iterable
from itertools import islice

import numpy as np

from ..._labels.answers import ASKED, SAMPLED
from .._session import Session
from .advice import Advice
from .cards import Cards, Json, Subject, corrected_tags, question_on
from .journal import Journal
from .lines import Said

# Each has a digit on the keyboard.
_ROWS_FOR_A_TAG = 8
_N_SIMILAR = 5
_LETTERS_IN_HISTORY = 200


class Asking:
    """``earlier`` is a session with the answers that came before those of the journal."""

    def __init__(self, earlier: Session, journal: Journal, reviewer: str) -> None:
        self._journal, self._cards = journal, Cards(earlier.data)
        self._answers, self._names = earlier.answers, earlier.data.label_names
        self._checked_before = set(self._answers.checked_rows.tolist())
        # Rows left blank may be just those that were right, so they would bias this sample.
        self._passed_before = self._checked_before | set(self._answers.blank_rows.tolist())
        # The same data gives the same order, so a review goes on where it was. Mended data gets
        # another, and so does a person who works on a file of their own.
        seeds = [earlier.settings.seed, earlier.labels.positives.nnz, reviewer]
        rng = np.random.default_rng(zlib.crc32(ascii(seeds).encode()))
        self._sample_order = rng.permutation(earlier.labels.shape[0])

    @property
    def n_checked(self) -> int:
        return len(self._journal.checked_rows | self._checked_before)

    def choose(self, aim: str, tag: str, advice: Advice, held: set[int]) -> list[Said]:
        """Return the next questions, as answers that are still blank."""
        if aim == "tag":
            return self._about_a_tag(tag, advice, held) if tag in advice.label_of else []
        taken = held | self._passed_before
        taken |= {row for row, own in self._journal.standing if own is None}
        is_sample = aim == "sample"
        rows = _first_free(self._sample_order if is_sample else advice.rows_by_mistakes, taken, 1)
        chosen = SAMPLED if is_sample else ASKED
        return [Said(row, None, None, chosen, advice.suggested(row)) for row in rows]

    def _about_a_tag(self, tag: str, advice: Advice, held: set[int]) -> list[Said]:
        """The advice may be older than the latest answers, so the journal has its say too."""
        journal = self._journal
        done = {
            said.row
            for said in journal.standing.values()
            if said.tag == tag or (said.tag is None and journal.format.settles(said, tag))
        }
        rows = _first_free(advice.rows_for(tag), held | done, _ROWS_FOR_A_TAG)
        return [Said(row, tag, None, ASKED) for row in rows]

    def question(self, said: Said, advice: Advice) -> Json:
        card, present = self._cards.card(said.row), self._present_tags(said.row)
        suggested = [tag for tag in said.suggested if tag in advice.label_of]
        shown = question_on(said.subject, card, suggested, present, advice.reasons, advice.label_of)
        return {
            **shown,
            **_outcome(said),
            "card": card,
            "key": self._journal.format.keys[said.row],
            "chosen": SAMPLED if said.chosen == SAMPLED else ASKED,
            "version": self._journal.version(said.row),
        }

    def earlier_question(self, subject: Subject, advice: Advice) -> Json:
        if subject not in self._journal.standing:
            raise ValueError("That question has no answer yet.")
        return self.question(self._journal.standing[subject], advice)

    def history(self) -> list[Json]:
        shown = self._journal.in_force()
        return [_outcome(said) | {"card": self._short_card(said.row)} for said in shown]

    def similar(self, row: int, advice: Advice) -> list[Json]:
        self.require_row(row)
        rows = advice.reasons.similar_rows(row)[:_N_SIMILAR]
        return [self._cards.card(other) | {"tags": self._present_tags(other)} for other in rows]

    def require_row(self, row: int) -> None:
        if not 0 <= row < len(self._sample_order):
            raise ValueError(f"The data has no row {row}.")

    def _present_tags(self, row: int) -> list[str]:
        """Return a row's recorded tags, as the answers so far have left them."""
        before = corrected_tags(self._cards.recorded(row), row, self._answers, self._names)
        has = dict.fromkeys(before, True)
        for said in self._journal.about(row):
            if isinstance(said.answer, list):
                has = dict.fromkeys(said.answer, True)
            elif said.tag is not None and said.answer is not None:
                has[said.tag] = said.answer
        return [tag for tag, is_there in has.items() if is_there]

    def _short_card(self, row: int) -> Json:
        card = self._cards.card(row)
        fields = [(name, text[:_LETTERS_IN_HISTORY]) for name, text in card["fields"][:1]]
        return card | {"fields": fields, "details": [] if fields else card["details"]}


def _outcome(said: Said) -> Json:
    return {"row": said.row, "tag": said.tag, "answer": said.answer, "reviewer": said.reviewer}


def _first_free(rows: Iterable[int], taken: set[int], count: int) -> list[int]:
    return list(islice((row for row in map(int, rows) if row not in taken), count))
