"""Turn a table's columns into features."""

from typing import TYPE_CHECKING

from .._core.lazy import lazy_exports
from ._features import Block as Block
from ._features import Features as Features
from ._roles import FEATURE_ROLES as FEATURE_ROLES
from ._roles import column_role as column_role
from ._table import is_table as is_table

# These need scikit-learn, which the readers of files do without.
if TYPE_CHECKING:
    from ._encoder import TableEncoder
    from ._encoder import fit_features as fit_features
    from ._scaling import scale_features as scale_features
else:
    __getattr__, __dir__ = lazy_exports(
        __name__, {"._encoder": ["TableEncoder", "fit_features"], "._scaling": ["scale_features"]}
    )

__all__ = ["TableEncoder"]
