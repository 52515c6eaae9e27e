"""A sentence-transformers model: loading it, knowing it again, and having it read texts."""

import json
import math
import os
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from .._core.arrays import Array
from .._core.notices import import_extra
from ._pieces import pieces_of
from ._vector_cache import VectorCache

#: In the library's words, a row is a document and a tag is a query.
Task = Literal["document", "query"]

_PROMPT_NAMES = {"document": ("document", "passage", "corpus"), "query": ("query",)}
# Model files hold the vectors of these, so they can never change.
_PROBE_TEXTS = ["The tap in the kitchen drips.", "Two invoices are still unpaid."]
# One model's vectors differ by less than this between processors.
_TOLERANCE = 1e-3
# Earlier ones run the code in a local folder whatever trust_remote_code says.
_FIRST_SAFE_VERSION = 6
_FEWEST_TOKENS_IN_A_PIECE = 8
# An interrupted run keeps all but the last so many vectors.
_TEXTS_AT_ONCE = 1024


class TextModel:
    def __init__(self, name: str) -> None:
        self.name, self.files = name, _files_in(name)
        self._network = _load(name)

    @cached_property
    def probe(self) -> Array:
        """The vectors of two fixed texts, end to end."""
        return self.embed_beginnings(_PROBE_TEXTS).ravel()

    def gives(self, probe: Sequence[float] | Array) -> bool:
        is_as_long = len(probe) == len(self.probe)
        return is_as_long and np.allclose(probe, self.probe, rtol=0, atol=_TOLERANCE)

    def prompt(self, task: Task, stated: str | None) -> str:
        if stated is not None:
            return stated
        prompts = self._network.prompts
        names = [*_PROMPT_NAMES[task], self._network.default_prompt_name]
        return next(filter(None, map(prompts.get, names)), "")

    def window(self, task: Task) -> int | None:
        """Return how many tokens it reads at once, or None if there is no limit."""
        own_limit = getattr(self._network[0], f"{task}_length", None)
        limit = own_limit or self._network.max_seq_length
        counts_tokens = callable(getattr(self._network, "tokenizer", None))
        return int(limit) if counts_tokens and limit and math.isfinite(limit) else None

    def embed(self, texts: list[str], task: Task, prompt: str, remember: bool) -> Array:
        """Return a vector of unit length for each whole text, and zeros for an empty one."""
        rough_probe = (self.probe.round(3) + 0.0).tobytes()
        reading = [self.name, self.files, task, prompt, self.window(task)]
        cache = VectorCache(json.dumps(reading).encode() + rough_probe)
        distinct = [text for text in dict.fromkeys(texts) if text]
        vectors = cache.read(distinct)
        # Texts of like length need the least padding.
        new = sorted((text for text in distinct if text not in vectors), key=len)
        for start in range(0, len(new), _TEXTS_AT_ONCE):
            batch = new[start : start + _TEXTS_AT_ONCE]
            computed = dict(zip(batch, self._pooled(batch, task, prompt), strict=True))
            if remember:
                cache.write(computed)
            vectors |= computed
        size = len(self.probe) // len(_PROBE_TEXTS)
        vectors[""] = np.zeros(size, np.float32)
        return np.array([vectors[text] for text in texts], np.float32).reshape(len(texts), size)

    def embed_beginnings(self, texts: list[str]) -> Array:
        """Embed as 0.2.0 did: with the default prompt, and only what fits the window."""
        numbers = {text: number for number, text in enumerate(dict.fromkeys(texts))}
        vectors = self._encode(list(numbers))
        if "" in numbers:
            vectors[numbers[""]] = 0
        return vectors[[numbers[text] for text in texts]]

    def _pooled(self, texts: list[str], task: Task, prompt: str) -> Array:
        """Average the vectors of each text's pieces, by their lengths."""
        by_text = self._pieces(texts, task, prompt)
        pieces, lengths = zip(*(piece for own in by_text for piece in own), strict=True)
        vectors = self._encode(list(pieces), prompt=prompt, task=task)
        starts = np.cumsum([0, *map(len, by_text[:-1])])
        sums = np.add.reduceat(vectors * np.maximum(lengths, 1)[:, None], starts)
        norms = np.linalg.norm(sums, axis=1, keepdims=True)
        return (sums / np.where(norms > 0, norms, 1)).astype(np.float32)

    def _pieces(self, texts: list[str], task: Task, prompt: str) -> list[list[tuple[str, int]]]:
        if (window := self.window(task)) is None:
            return [[(text, 1)] for text in texts]

        def tokens_with_prompt(text: str) -> int:
            return len(self._network.tokenizer(prompt + text, verbose=False)["input_ids"])

        taken = tokens_with_prompt("")
        if window - taken < _FEWEST_TOKENS_IN_A_PIECE:
            raise ValueError(
                f"The prompt takes {taken} of the {window} tokens that {self.name!r} reads at "
                "once, which leaves no room for the text. State a shorter embed_prompt."
            )
        return [
            pieces_of(text, lambda piece: tokens_with_prompt(piece) - taken, window - taken)
            for text in texts
        ]

    def _encode(self, texts: list[str], **options: str) -> Array:
        vectors = self._network.encode(
            texts, normalize_embeddings=True, show_progress_bar=False, **options
        )
        return np.asarray(vectors, dtype=np.float32)


def text_model(name: str | os.PathLike[str]) -> TextModel:
    """Return the model as it was first loaded, so that a server outlasts a change of its folder."""
    return _loaded(os.fspath(name))


def current_text_model(name: str | os.PathLike[str]) -> TextModel:
    """Return the model that the folder holds now."""
    if text_model(name).files != _files_in(os.fspath(name)):
        _loaded.cache_clear()
    return text_model(name)


@lru_cache(maxsize=1)
def _loaded(name: str) -> TextModel:
    return TextModel(name)


def _files_in(folder: str) -> list[tuple[str, int, int]]:
    """Return the name, size and time of a folder's files. A hub's name has none."""
    # A model's modules lie one level down. Its checkpoints and logs may go on much deeper.
    paths = [*Path(folder).glob("*"), *Path(folder).glob("*/*")] if os.path.isdir(folder) else []
    files = ((str(path), path.stat()) for path in sorted(paths) if path.is_file())
    return [(name, status.st_size, status.st_mtime_ns) for name, status in files]


def _load(name: str) -> Any:
    library = import_extra("sentence_transformers", "embed")
    if int(library.__version__.partition(".")[0]) < _FIRST_SAFE_VERSION:
        raise ImportError(
            f"sentence-transformers {library.__version__} would run any code that a model's folder "
            f'holds. Upgrade it with: pip install "sentence-transformers>={_FIRST_SAFE_VERSION}"'
        )
    try:
        return library.SentenceTransformer(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise ValueError(
            f"embed={name!r} could not be loaded: {reason} Give the name or the folder of a "
            "sentence-transformers model that needs no code of its own."
        ) from error
