"""Turn a table's columns into features."""

from typing import TYPE_CHECKING

from .._core.lazy import lazy_exports
from ._features import Block, Features
from ._rare import keep_shared
from ._roles import FEATURE_ROLES, column_role
from ._table import InputTable, is_table
from ._text import as_texts, fold, words_in

# These need scikit-learn, which the readers of files do without.
if TYPE_CHECKING:
    from ._encoder import TableEncoder, fit_features, tag_vectors, used_cells, without_rare_values
    from ._scaling import scale_features
else:
    __getattr__, __dir__ = lazy_exports(
        __name__,
        {
            "._encoder": [
                "TableEncoder",
                "fit_features",
                "tag_vectors",
                "used_cells",
                "without_rare_values",
            ],
            "._scaling": ["scale_features"],
        },
    )

__all__ = ["TableEncoder"]
