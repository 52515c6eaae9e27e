"""Giving a stored classifier the embedding model that it was trained with, and no other."""

from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

from .._core.arrays import Array
from .._core.messages import with_options
from ..adapt import PropensityClassifier
from ..preprocessing import current_text_model, embedding_of, text_model


def probe_of(model: PropensityClassifier) -> list[float] | None:
    """Return vectors by which to know the embedding model again, if they can be had."""
    if (embed := _embed_of(model)) is None:
        return None
    encoder: Any = model.encoder_
    # The folder may have changed since the fit. Only an encoder from 0.2.0 has no probe of its own.
    if (block := embedding_of(encoder)) and block.probe is not None:
        return _rounded(block.probe)
    with suppress(ValueError, ImportError):
        return probe_vectors(embed)
    return None


def probe_vectors(embed: str) -> list[float]:
    return _rounded(text_model(embed).probe)


def _rounded(probe: Array) -> list[float]:
    return probe.astype(float).round(5).tolist()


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
    _require_same(embed, str(trained_with), probe, path)
    encoder: Any = model.encoder_
    if (block := embedding_of(encoder)) and block.probe is not None:
        block.checked_model(embed)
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
    if not current_text_model(embed).gives(probe):
        advice = with_options("Pass that model as `embed=`, or train again.")
        raise ValueError(f"{fact}{embed!r} gives other vectors. " + advice)
