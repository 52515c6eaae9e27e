"""Text as the vectors of a sentence-transformers model."""

import os
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from .._core.arrays import Array
from .._core.notices import import_extra


@dataclass
class Embedding:
    """Only the size is stored: the model is named in one place, the encoder's ``embed``."""

    kind: ClassVar[str] = "embedding"
    size: int

    def encode(self, texts: list[str], model: Any) -> Array:
        if model is None:
            raise ValueError("This encoder was fitted with embed. Set it to the same model.")
        vectors = embed_texts(texts, model)
        if vectors.shape[1] != self.size:
            raise ValueError(
                f"embed={model!r} gives {vectors.shape[1]} numbers for a text, but the model used "
                f"in fit gave {self.size}. Set embed to that model, or fit again."
            )
        return vectors

    def names(self, column: str) -> list[str]:
        return [f"{column}: <embedding {number}>" for number in range(self.size)]


def embed_texts(texts: list[str], model: Any) -> Array:
    """Return a vector of unit length for each text, and zeros for an empty one."""
    numbers = {text: number for number, text in enumerate(dict.fromkeys(texts))}
    vectors = _load(os.fspath(model)).encode(
        list(numbers), normalize_embeddings=True, show_progress_bar=False
    )
    if "" in numbers:
        vectors[numbers[""]] = 0
    return np.asarray(vectors, dtype=np.float32)[[numbers[text] for text in texts]]


def embed_tags(texts: list[str], model: Any, prompt: str | None) -> Array:
    loaded = _load(os.fspath(model))
    prompt = getattr(loaded, "prompts", {}).get("query", "") if prompt is None else prompt
    return embed_texts([prompt + text if text else "" for text in texts], model)


@lru_cache(maxsize=1)
def _load(model: str) -> Any:
    library = import_extra("sentence_transformers", "embed")
    try:
        return library.SentenceTransformer(model, trust_remote_code=False)
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise ValueError(
            f"embed={model!r} could not be loaded: {reason} Give the name or the folder of a "
            "sentence-transformers model that needs no code of its own."
        ) from error
