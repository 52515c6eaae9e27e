"""Turn a table's columns into features, and clip extreme ones."""

from typing import TYPE_CHECKING

from .._core.lazy import lazy_exports
from ._features import Block, Features
from ._rare import keep_shared
from ._roles import FEATURE_ROLES, column_role
from ._table import InputTable, is_table
from ._text import as_texts, fold, words_in
from ._text_model import current_text_model, text_model
from ._vectors import are_flags_of, as_vector, holds_vectors, with_vectors_as_text

# These need scikit-learn, which the readers of files do without.
if TYPE_CHECKING:
    from ._clipping import Clipper, clipped, feature_limits
    from ._encoder import (
        TableEncoder,
        embedding_of,
        fit_features,
        tag_vectors,
        text_columns,
        used_cells,
        without_rare_values,
        without_some_columns,
    )
    from ._scaling import scale_features
else:
    __getattr__, __dir__ = lazy_exports(
        __name__,
        {
            "._clipping": ["Clipper", "clipped", "feature_limits"],
            "._encoder": [
                "TableEncoder",
                "embedding_of",
                "fit_features",
                "tag_vectors",
                "text_columns",
                "used_cells",
                "without_rare_values",
                "without_some_columns",
            ],
            "._scaling": ["scale_features"],
        },
    )

__all__ = ["Clipper", "TableEncoder"]
