"""Turn a table's columns into features."""

from ._encoder import TableEncoder
from ._encoder import fit_features as fit_features
from ._features import Block as Block
from ._features import Features as Features
from ._roles import FEATURE_ROLES as FEATURE_ROLES
from ._roles import column_role as column_role
from ._scaling import scale_features as scale_features
from ._table import is_table as is_table

__all__ = ["TableEncoder"]
