"""Remembering the questions that a review has put, so that each answer knows how it was chosen."""

from dataclasses import dataclass, replace

import numpy as np

from .._labels.answers import SAMPLED, WHOLE_ROW, Answers

# Lists that are only looked at must not pile up.
_MOST_KEPT = 50


@dataclass(frozen=True)
class Issued:
    #: Each list of questions as blank lines, the latest last.
    lists: tuple[Answers, ...] = ()
    #: Those that have been answered in part.
    begun: tuple[Answers, ...] = ()

    def with_list(self, questions: Answers) -> "Issued":
        return replace(self, lists=(*self.lists, questions)[-_MOST_KEPT:])

    def match(self, told: Answers) -> tuple["Issued", Answers]:
        """Return the new memory, and the lines, each chosen as its question was.

        A question may stand in several lists, so the list that holds most of the lines goes first.
        A sample that is begun adds its blank lines, which show what was left unanswered.
        """
        # The tags of a checked row were chosen with it.
        is_of_a_row = np.isin(told.row, told.row[told.label == WHOLE_ROW])
        own, memory = replace(told, label=np.where(is_of_a_row, WHOLE_ROW, told.label)).units, self
        fields = {name: getattr(told, name).copy() for name in ("chosen", "round", "weight")}
        is_matched, blanks = np.zeros(len(own), dtype=bool), Answers.of_lines(told.shape)
        candidates = [*self.begun[::-1], *self.lists[::-1]]
        for questions in sorted(candidates, key=lambda each: -np.isin(own, each.units).sum()):
            keys = questions.units
            lines = np.flatnonzero(~is_matched & np.isin(own, keys))
            if not len(lines):
                continue
            order = np.argsort(keys)
            asked = order[np.searchsorted(keys, own[lines], sorter=order)]
            for name, values in fields.items():
                values[lines] = getattr(questions, name)[asked]
            is_matched[lines] = True
            if questions not in self.begun:
                others = tuple(each for each in memory.lists if each is not questions)
                memory = Issued(others, (*memory.begun, questions)[-_MOST_KEPT:])
                blanks = blanks.followed_by(questions.where(questions.chosen == SAMPLED))
        return memory, blanks.followed_by(replace(told, **fields))
