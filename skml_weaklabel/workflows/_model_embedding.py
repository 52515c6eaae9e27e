"""Giving a stored classifier the embedding model that it was trained with, and no other."""

from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from .._core.arrays import to_dense
from .._core.messages import with_options
from ..adapt import PropensityClassifier
from ..preprocessing import TableEncoder

_PROBE_TEXTS = ["The tap in the kitchen drips.", "Two invoices are still unpaid."]
# One model's vectors differ by less than this between processors.
_TOLERANCE = 1e-3


def probe_of(model: PropensityClassifier) -> list[float] | None:
    """Return vectors by which to know the embedding model under another name, if it is at hand."""
    if (embed := _embed_of(model)) is not None:
        with suppress(ValueError, ImportError):
            return probe_vectors(embed)
    return None


def probe_vectors(embed: str) -> list[float]:
    encoder = TableEncoder(embed=embed)
    features = encoder.fit_transform(_PROBE_TEXTS)[:, encoder.blocks_[-1]["start"] :]
    return to_dense(features).astype(float).round(5).ravel().tolist()


def use_embedding(
    model: PropensityClassifier, embed: str | None, probe: list[float] | None, path: Path
) -> None:
    trained_with = _embed_of(model)
    if trained_with is None:
        if embed is not None:
            advice = with_options("Leave out `embed=`.")
            raise ValueError(f"{path} was trained without an embedding model. " + advice)
        return
    if embed is None:
        raise ValueError(
            f"{path} needs the embedding model {trained_with!r}, which is loaded only if you name "
            + with_options("it. If you trust it, pass its name or folder with `embed=`.")
        )
    if embed != trained_with:
        _require_same(embed, str(trained_with), probe, path)
    encoder: Any = model.encoder_
    model.embed = encoder.embed = embed


def _embed_of(model: PropensityClassifier) -> str | None:
    return getattr(getattr(model, "encoder_", None), "embed", None)


def _require_same(embed: str, trained_with: str, probe: list[float] | None, path: Path) -> None:
    fact = f"{path} was trained with the embedding model {trained_with!r}, and "
    if probe is None:
        # A Windows path is split at either slash.
        name = PureWindowsPath(trained_with).name
        if PureWindowsPath(embed).name != name:
            advice = with_options("Pass that model as `embed=`, by name or in a folder called ")
            raise ValueError(f"{fact}can know it only by its name. " + advice + f"{name!r}.")
        return
    found = probe_vectors(embed)
    if len(found) != len(probe) or not np.allclose(found, probe, rtol=0, atol=_TOLERANCE):
        advice = with_options("Pass that model as `embed=`, or train again.")
        raise ValueError(f"{fact}{embed!r} gives other vectors. " + advice)
