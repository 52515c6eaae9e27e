"""Bringing completed labels back from a guide's tags to those that a file can hold."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from .._core.arrays import Array, Matrix, Sparse, ones_at
from .._labels.merging import Merging
from .._labels.tags import tag_key
from ._dataset import Dataset
from ._new_tags import new_tag_rule, with_new_tags
from ._tables import lists_plain_names


@dataclass(frozen=True, eq=False)
class FileLabels:
    #: The file's data, with any further tag that has to be written.
    data: Dataset
    labels: Matrix
    #: How many recorded aliases give way to their tag.
    n_rewritten: int

    @classmethod
    def of(cls, data: Dataset, merging: Merging, completed: Matrix, may_rewrite: bool) -> Self:
        """``completed`` has the labels that ``merging`` makes of those of ``data``.

        An alias is rewritten only in a plain list of names. Anywhere else that would lose what
        goes with it, such as its score, so it stays, and its row does not get the tag again.
        """
        if merging.changes_nothing:
            return cls(data, completed, 0)
        recorded, wanted = ones_at(data.y == 1), ones_at(completed == 1)
        kept = Sparse(recorded.multiply(wanted[:, merging.places]))
        homes, further = _homes(data, merging, wanted.getnnz(axis=0) > 0)
        is_rewritten = np.zeros(len(merging.places), dtype=bool)
        if may_rewrite and lists_plain_names(data):
            keys = list(map(tag_key, [*data.label_names, *further]))
            is_proper = [keys[home] == merging.guide.key(keys[home]) for home in homes]
            is_away = np.array(homes)[merging.places] != np.arange(len(merging.places))
            is_rewritten = is_away & np.array(is_proper)[merging.places]
        n_rewritten = int(kept[:, is_rewritten].sum())
        kept = ones_at(Sparse(kept.multiply(~is_rewritten)) > 0)
        added = (wanted > merging.counts(kept)).tocoo()
        shape = kept.shape[0], len(data.label_names) + len(further)
        kept.resize(shape)
        labels = kept + Sparse((added.data, (added.row, np.array(homes)[added.col])), shape)
        labels = labels.astype(np.int64)
        wider = with_new_tags(data, further)
        return cls(wider, labels if sparse.issparse(completed) else labels.toarray(), n_rewritten)


def _homes(data: Dataset, merging: Merging, is_used: Array) -> tuple[list[int], list[str]]:
    """Return the column that takes each label, and the names of those that the file lacks."""
    rule = new_tag_rule(data)
    further: list[str] = []
    columns = {tag_key(name): at for at, name in enumerate(data.label_names)}
    columns |= {name: at for at, name in enumerate(data.label_names)}
    first_alias = {label: at for at, label in reversed(list(enumerate(merging.places)))}
    homes = []
    for label, name in enumerate(merging.names):
        home = columns.get(name, columns.get(tag_key(name)))
        if home is None and is_used[label]:
            if not (fault := rule.fault(name)):
                home = len(data.label_names) + len(further)
                further.append(name)
                rule = replace(rule, taken=(*rule.taken, name))
            elif label not in first_alias:
                raise ValueError(
                    f"Some rows get the guide's tag {name!r}, which the copy cannot hold. {fault} "
                    "Or take the tag out of the guide."
                )
        # A label that no row gets needs no column.
        homes.append(first_alias.get(label, 0) if home is None else home)
    return homes, further
