"""How a MATLAB file holds the features of a model that was fitted on a bare matrix."""

from ..._core.messages import with_options
from ..._io.errors import FileError, shown
from .._by_position import require_numbers_by_position
from .._format import Layout
from .._names import as_names
from .._options import FileOptions
from .load import NAME, MatlabOrigin
from .variables import Variables, holds_labels


def origin_for(layout: Layout, variables: Variables, options: FileOptions) -> MatlabOrigin:
    """Return what a training file would have told. The tags get a row for each example."""
    require_numbers_by_position(layout, NAME)
    stated = as_names("labels", options.labels)
    labels = variables.find_labels(stated[0]) if stated else ""
    width = len(layout["feature_names"])
    name = variables.find_features((width,), labels, paired=False)
    X = variables.matrices[name]
    others = {n: matrix for n, matrix in variables.matrices.items() if n != name}
    label_sides = {side for y in others.values() if holds_labels(y) for side in y.shape}
    has_partner = any(set(other.shape) & set(X.shape) for other in others.values())
    if holds_labels(X) and has_partner and not label_sides and not stated:
        raise FileError(
            f"only {shown(name)} has a side of {width}, as the model's features do, but it looks "
            + with_options("like labels. If it is not, drop the other matrices with `ignore=`")
        )
    # Without labels to confirm it, the rows may be as many as the model's features by chance.
    has_feature_per_row = X.shape[1] != width and X.shape[1] in label_sides
    return MatlabOrigin(labels, False, has_feature_per_row, 0)
