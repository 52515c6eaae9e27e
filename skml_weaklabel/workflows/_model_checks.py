"""Finding out whether a model file is whole, before anything relies on it."""

import hashlib
import json
import warnings
from typing import Any
from zipfile import ZipInfo

import numpy as np
import pandas as pd

from ..adapt import PropensityClassifier
from ..preprocessing import FEATURE_ROLES

CHECKSUM = "checksum"
# A value is a type, a set of choices, a list of like items, or a dict of parts.
_EVERY_LAYOUT = {"feature_names": [str], "label_names": [str]}
# Release 0.2.0 wrote no checksum, so these never have to follow a change to a layout.
_LAYOUTS_WITHOUT_CHECKSUM: dict[str | None, dict[str, Any]] = {
    None: {},
    "table": {
        "roles": dict,
        "tag_style": {"separator": str, "brackets": str, "quote": str, "is_list": bool},
        "conventions": dict,
    },
    "ARFF": {"attributes": list, "roles": dict | None},
    "LibSVM": {"first_index": {0, 1}},
    "MATLAB": {
        "labels": str,
        "has_label_per_row": bool,
        "has_feature_per_row": bool,
        "irrelevant": {0, -1},
    },
}
_CELL_OF_ROLE = {"text": "a", "category": "a", "number": 0.0, "date": pd.Timestamp(0)}


def checksum(document: dict[str, Any], arrays: list[ZipInfo]) -> str:
    """Tie the parts together. An archive's own checksums are renewed by any tool that edits it."""
    parts = {name: value for name, value in document.items() if name != CHECKSUM}
    members = sorted((entry.filename, entry.file_size, entry.CRC) for entry in arrays)
    return hashlib.sha256(json.dumps([parts, members], sort_keys=True).encode()).hexdigest()


def check_by_use(model: PropensityClassifier, layout: Any) -> None:
    """Stand in for a checksum: check the layout, and tag a row, which needs every other part."""
    encoder = model.encoder_
    row: Any = np.zeros((1, model.n_features_in_))
    if encoder is not None:
        cells = {name: [_CELL_OF_ROLE.get(role)] for name, role in encoder.roles_.items()}
        row = pd.DataFrame(cells)
    with warnings.catch_warnings(action="ignore"):
        prediction = model._prediction(model._check_new(row))
    if not prediction.labels.shape[1] == prediction.space.size == len(model.classes_):
        raise ValueError("its parts disagree about the number of labels")
    if layout is not None:
        _check_layout(layout, model)


def _check_layout(layout: Any, model: PropensityClassifier) -> None:
    _require(layout, {"format": set(_LAYOUTS_WITHOUT_CHECKSUM)}, "layout")
    _require(layout, _EVERY_LAYOUT | _LAYOUTS_WITHOUT_CHECKSUM[layout["format"]], "layout")
    features, roles = layout["feature_names"], layout.get("roles")
    if model.encoder_ is None:
        fits = len(features) == model.n_features_in_
    else:
        used = {name for name, role in model.encoder_.roles_.items() if role in FEATURE_ROLES}
        fits = list(roles or ()) == features and used <= set(features)
    if not fits or layout["label_names"] != list(model.label_names_in_):
        raise ValueError("its layout names other columns than its classifier has")
    _require(list((roles or {}).values()), [set(FEATURE_ROLES)], "layout.roles")
    if layout["format"] == "ARFF":
        _check_attributes(layout)


def _check_attributes(layout: dict[str, Any]) -> None:
    for attribute in layout["attributes"]:
        parts = dict(zip(("name", "kind", "values"), attribute, strict=True))
        _require(parts, {"name": str, "kind": str, "values": [str]}, "layout.attributes")
    # In a matrix, a nominal has a column for each value, unless it has two.
    widths = (
        len(values) if kind == "nominal" and len(values) != 2 and not layout["roles"] else 1
        for _, kind, values in layout["attributes"]
    )
    if sum(widths) != len(layout["feature_names"]):
        raise ValueError("its layout's attributes are not its features")


def _require(value: Any, form: Any, place: str) -> None:
    if isinstance(form, dict):
        _require(value, dict, place)
        for name, part in form.items():
            if name not in value:
                raise ValueError(f"its {place} lacks {name!r}")
            _require(value[name], part, f"{place}.{name}")
    elif isinstance(form, list):
        _require(value, list, place)
        for item in value:
            _require(item, form[0], place)
    elif not (value in list(form) if isinstance(form, set) else isinstance(value, form)):
        raise ValueError(f"its {place} cannot be {value!r}")
