"""Seeded data of sizes that no bundled set has."""

from itertools import product

import numpy as np
from scipy import sparse


def clustered(n_rows, n_features, n_labels):
    """Rows near a 12-dimensional subspace, with a long tail of labels that depend on it."""
    rng = np.random.default_rng(0)
    latent = rng.normal(size=(n_rows, 12))
    X = latent @ rng.normal(size=(12, n_features)) + rng.normal(size=(n_rows, n_features))
    directions = rng.normal(size=(12, n_labels))
    scores = latent @ (directions / np.linalg.norm(directions, axis=0))
    return X, (scores > np.linspace(0.8, 3, n_labels)).astype(np.int64)


def wide_sparse(n_rows=20_000, n_features=50_000, n_labels=100):
    """Weighted words with a long tail, and labels that follow a row's topic."""
    rng = np.random.default_rng(0)
    topics = rng.integers(0, n_labels, n_rows)
    ranks = (n_features ** rng.random((n_rows, 100))).astype(int)
    words = np.where(rng.random(ranks.shape) < 0.5, ranks, ranks + 499 * topics[:, None])
    cells = (np.repeat(np.arange(n_rows), 100), words.ravel() % n_features)
    X = sparse.csr_matrix((rng.random(words.size), cells), shape=(n_rows, n_features))
    return X, ((np.arange(n_labels) - topics[:, None]) % n_labels < 4).astype(np.int64)


def tagged_words(n_rows, n_labels, tags_per_row=3, noise_per_row=10, n_features=2000):
    """Sparse words and sparse labels with a long tail. Each label brings three words of its own."""
    rng = np.random.default_rng(0)
    tags = (n_labels ** rng.random((n_rows, tags_per_row))).astype(int)
    telling = rng.integers(n_features, size=(n_labels, 3))[tags].reshape(n_rows, -1)
    words = np.hstack([telling, rng.integers(n_features, size=(n_rows, noise_per_row))])
    return _ones_at(words, n_features).astype(float), _ones_at(tags, n_labels).astype(np.int64)


def write_short_texts(path, n_rows, n_labels=100, seed=0):
    """Write a CSV file with an id, a text of 8 to 20 words, and about 2.5 tags in each row.

    Each tag has 400 words of its own, most of them rare, so more rows keep helping. The language
    depends only on ``n_labels``, and the rows on ``seed``.
    """
    language = np.random.default_rng(0)
    syllables = ["".join(letters) for letters in product("bdfgklmnprstvz", "aeiou")]
    all_words = np.array(["".join(each) for each in product(syllables, repeat=3)], dtype=object)
    words = language.choice(all_words, 50_000, replace=False)
    own_words = language.integers(200, len(words), size=(n_labels, 400))
    names = np.array([f"tag{label:03d}" for label in range(n_labels)], dtype=object)

    rng = np.random.default_rng([1, seed])
    with open(path, "w", encoding="ascii", newline="") as file:
        file.write("id,text,tags\n")
        for start in range(0, n_rows, 20_000):
            size = min(20_000, n_rows - start)
            n_tags, n_words = 1 + rng.binomial(5, 0.33, size), rng.integers(8, 21, size)
            tags = _long_tailed(rng, n_labels, (size, 6), head=3)
            topics = np.take_along_axis(tags, rng.integers(n_tags[:, None], size=(size, 20)), 1)
            telling = own_words[topics, _long_tailed(rng, 400, topics.shape, head=10)]
            common = _long_tailed(rng, len(words), topics.shape, head=3)
            texts = words[np.where(rng.random(topics.shape) < 0.5, telling, common)].tolist()
            rows = zip(texts, n_words, names[tags].tolist(), n_tags, strict=True)
            for number, (text, length, own_tags, count) in enumerate(rows, start):
                joined = "|".join(dict.fromkeys(own_tags[:count]))
                file.write(f"r{seed}-{number},{' '.join(text[:length])},{joined}\n")


def _long_tailed(rng, count, shape, head):
    """Draw ranks below ``count``, with a chance that falls as 1 / (rank + head)."""
    return (head * (1 + count / head) ** rng.random(shape) - head).astype(int)


def _ones_at(columns, n_columns):
    cells = (np.repeat(np.arange(len(columns)), columns.shape[1]), columns.ravel())
    return sparse.csr_matrix((np.ones(columns.size), cells), (len(columns), n_columns)) > 0
