"""Text as the vectors of a sentence-transformers model."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from .._core.arrays import Array
from ._text_model import TextModel, current_text_model, text_model


@dataclass
class Embedding:
    """How texts were embedded. The model is named in one place, the encoder's ``embed``.

    Release 0.2.0 stored only the size, and embedded only the beginning of a long text.
    """

    kind: ClassVar[str] = "embedding"
    size: int
    #: The vectors by which to know the model, or None if this was fitted by 0.2.0.
    probe: Array | None = None
    prompt: str = ""
    tag_prompt: str | None = None
    #: How many tokens the model read at once.
    window: int | None = None

    @classmethod
    def fit(cls, texts: list[str], name: Any, stated_prompt: str | None) -> tuple[Self, Array]:
        """Return the block and the vectors of these texts."""
        model = current_text_model(name)
        prompt = model.prompt("document", stated_prompt)
        tag_prompt = model.prompt("query", stated_prompt)
        vectors = model.embed(texts, "document", prompt, remember=True)
        block = cls(vectors.shape[1], model.probe, prompt, tag_prompt, model.window("document"))
        return block, vectors

    def encode(self, texts: list[str], name: Any) -> Array:
        model = self.checked_model(name)
        if self.probe is not None:
            # What a server is sent must leave no trace on its disk.
            return model.embed(texts, "document", self.prompt, remember=False)
        vectors = model.embed_beginnings(texts)
        if vectors.shape[1] != self.size:
            raise _other_model(name, f"gives {vectors.shape[1]} numbers, not {self.size}")
        return vectors

    def checked_model(self, name: Any) -> TextModel:
        """Return the model of that name, if it is the one that this was fitted with."""
        if name is None:
            raise ValueError("This encoder was fitted with embed. Set it to the same model.")
        model = text_model(name)
        if self.probe is None:
            return model
        if not model.gives(self.probe):
            raise _other_model(name, "gives other vectors")
        if (window := model.window("document")) != self.window:
            raise _other_model(name, f"reads {window} tokens at once, not {self.window}")
        return model

    def without_rare(self) -> Self:
        return self

    def names(self, column: str) -> list[str]:
        return [f"{column}: <embedding {number}>" for number in range(self.size)]


def _other_model(name: Any, difference: str) -> ValueError:
    return ValueError(
        f"embed={name!r} is not the model used in fit: it {difference}. Set embed to that model, "
        "or fit again."
    )
