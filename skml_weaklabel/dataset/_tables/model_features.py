"""A table's features as a model takes them, for tagging and for measuring alike."""

from collections.abc import Callable, Iterable
from typing import Any

from .._format import Layout
from .block import Block
from .by_position import columns_by_position
from .features import FeatureReader
from .formats.table import TableFile


class ModelFeatures:
    def __init__(self, table: TableFile, layout: Layout) -> None:
        names = layout["feature_names"]
        self._table, self._layout = table, layout
        self._roles = layout.get("roles") or dict.fromkeys(names, "number")
        own = columns_by_position(table, layout) if layout.get("by_position") else names
        own_name = dict(zip(names, own, strict=True))
        #: The name by which the table finds each column that the model uses.
        self.columns = [own_name[name] for name in self._roles]

    def reader(self, blocks: Iterable[Block]) -> Callable[[Block], Any]:
        """Return what makes the model's ``X`` of some rows, once all ``blocks`` have been seen."""
        roles = dict(zip(self.columns, self._roles.values(), strict=True))
        trained = self._layout.get("conventions", {})
        features = FeatureReader(self._table, roles, blocks, trained, ["unreadable"])

        def read(block: Block) -> Any:
            X = features.frame(block).set_axis(list(self._roles), axis=1)
            return X if self._layout.get("roles") else X.to_numpy(float)

        return read
