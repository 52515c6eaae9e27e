"""A stand-in for a sentence-transformers model, whose tokens are words."""

import zlib

import numpy as np

from skml_weaklabel.preprocessing import _text_model


class WordModel:
    """A text's vector is the mean of a random one for each word that fits ``max_seq_length``."""

    def __init__(self, seed=0, size=16, max_seq_length=64, prompts=None, default_prompt_name=None):
        self.seed, self.size, self.max_seq_length = seed, size, max_seq_length
        self.prompts, self.default_prompt_name = prompts or {}, default_prompt_name
        #: Each text that it was given, after its prompt.
        self.read = []

    def __getitem__(self, position):
        return self

    def tokenizer(self, text, **_):
        return {"input_ids": ["<start>", *text.lower().split(), "<end>"]}

    def vector(self, text):
        words = text.lower().split()[: self.max_seq_length - 2] or [""]
        seeds = ([self.seed, zlib.crc32(word.encode())] for word in words)
        total = sum(np.random.default_rng(seed).normal(size=self.size) for seed in seeds)
        return (total / np.linalg.norm(total)).astype(np.float32)

    def encode(self, texts, prompt=None, **_):
        prompt = self.prompts.get(self.default_prompt_name, "") if prompt is None else prompt
        self.read += [prompt + text for text in texts]
        return np.array([self.vector(prompt + text) for text in texts])


def forget_loaded_model():
    """Start afresh, as a new process would."""
    _text_model._loaded.cache_clear()
