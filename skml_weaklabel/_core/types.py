"""Type aliases for the containers that have no useful static type."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
#: An ndarray or a SciPy sparse matrix.
Matrix: TypeAlias = Any
#: Whatever a user may pass: also lists, DataFrames, ``np.matrix`` and sparse arrays.
MatrixLike: TypeAlias = Any
Seed: TypeAlias = int | np.random.RandomState | None
