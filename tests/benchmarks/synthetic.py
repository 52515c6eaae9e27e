"""Seeded data of sizes that no bundled set has."""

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


def _ones_at(columns, n_columns):
    cells = (np.repeat(np.arange(len(columns)), columns.shape[1]), columns.ravel())
    return sparse.csr_matrix((np.ones(columns.size), cells), (len(columns), n_columns)) > 0
