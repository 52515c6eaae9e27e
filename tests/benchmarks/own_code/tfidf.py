"""Our tf-idf encoder against scikit-learn's. Parts: speed, quality.

Past 50,000 terms, TfidfVectorizer keeps those that occur most often, and we keep those that most
texts have. CountVectorizer gives our features, but replaces only our counting. It keeps the terms
of a text that was sent twice, which we drop.
"""

import argparse
import unicodedata
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from time import process_time
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from threadpoolctl import threadpool_limits

from skml_weaklabel import PropensityClassifier
from skml_weaklabel.metrics import f1_score, ranking_average_precision
from skml_weaklabel.preprocessing import _text
from skml_weaklabel.preprocessing._text import NGrams

from ...real_data import load_text, split_rows
from ..measuring import REPORT_SEED, show

SINGLE_ROWS = 300
WORD, RUN = _text._patterns()
ANALYSIS = {
    "words": {"ngram_range": (1, 2)},
    "characters": {"analyzer": "char_wb", "ngram_range": (2, 4)},
}


def found_in(pattern, text):
    return pattern.findall(unicodedata.normalize("NFKC", text).casefold())


ANALYZERS = {
    "words": lambda text: _text._with_pairs(found_in(WORD, text)),
    "characters": lambda text: [p for run in found_in(RUN, text) for p in _text._pieces(run)],
}


@dataclass
class Vectorized(NGrams):
    vectorizer: Any = field(kw_only=True)

    def encode(self, texts):
        counts = self.vectorizer.transform(texts)
        return counts if isinstance(self.vectorizer, TfidfVectorizer) else self._weigh(counts)


def by_tfidf(kind, texts, **settings):
    vectorizer = TfidfVectorizer(
        sublinear_tf=True, min_df=2, max_features=_text._MOST_TERMS, dtype=np.float32, **settings
    )
    features = vectorizer.fit_transform(texts)
    terms = vectorizer.get_feature_names_out().tolist()
    return Vectorized(kind, terms, vectorizer.idf_, vectorizer=vectorizer), features


def as_shipped(kind, texts):
    return by_tfidf(kind, texts, **ANALYSIS[kind])


def with_our_tokens(kind, texts):
    return by_tfidf(kind, texts, analyzer=ANALYZERS[kind])


def counts_only(kind, texts):
    """CountVectorizer counts, and cuts each distinct run once; we prune and weigh."""
    counter = partial(CountVectorizer, dtype=np.float32)
    if kind == "words":
        last = counter(analyzer=ANALYZERS[kind])
        counts = last.fit_transform(texts)
    else:
        runs, last = counter(analyzer=partial(found_in, RUN)), counter(analyzer=_text._pieces)
        counts = runs.fit_transform(texts) @ last.fit_transform(runs.get_feature_names_out())
    n_texts = np.bincount(counts.indices)
    kept = np.flatnonzero(n_texts > 1)
    kept = kept[np.sort(np.argsort(-n_texts[kept], kind="stable")[: _text._MOST_TERMS])]
    idf = (np.log((1 + len(texts)) / (1 + n_texts[kept])) + 1).astype(np.float32)
    terms = last.get_feature_names_out()[kept].tolist()
    vectorizer = counter(analyzer=ANALYZERS[kind], vocabulary=terms)
    block = Vectorized(kind, terms, idf, vectorizer=vectorizer)
    return block, block._weigh(counts[:, kept])


CONTESTANTS = {
    "ours": NGrams.fit,
    "TfidfVectorizer as shipped": as_shipped,
    "TfidfVectorizer, our tokens": with_our_tokens,
    "CountVectorizer, our tokens": counts_only,
}


def timed(fit, texts):
    """Return the blocks with their features, and the best of two times."""
    fits, rows = [], []
    for _ in range(2):
        start = process_time()
        fitted = [fit(kind, texts) for kind in ANALYSIS]
        fits.append(process_time() - start)
        for block, _ in fitted:
            block.encode(texts[:1])
        start = process_time()
        for text, (block, _) in product(texts[:SINGLE_ROWS], fitted):
            block.encode([text])
        rows.append((process_time() - start) / SINGLE_ROWS)
    return fitted, {"fit, CPU s": min(fits), "one row, CPU ms": 1000 * min(rows)}


def likeness(fitted, ours):
    shared, differences = 0, []
    for (block, features), (own, own_features) in zip(fitted, ours, strict=True):
        shared += len(set(block.terms) & set(own.terms))
        is_comparable = block.terms == own.terms
        differences.append(abs(features - own_features).max() if is_comparable else np.nan)
    return {
        "share of our terms": shared / sum(len(own.terms) for own, _ in ours),
        "largest difference": f"{np.max(differences):.0e}",
    }


def speed():
    for name in ("docred", "brighter-deu", "goemotions"):
        texts = list(load_text(name, "tags")[0])
        found = {by: timed(fit, texts) for by, fit in CONTESTANTS.items()}
        ours = found["ours"][0]
        table = {by: cost | likeness(fitted, ours) for by, (fitted, cost) in found.items()}
        show(f"{name}, {len(texts)} rows", pd.DataFrame.from_dict(table, orient="index"))


def quality():
    rows = []
    for name, seed in product(
        ["docred", "brighter-deu", "goemotions-rater", "yeast-go"], [REPORT_SEED, REPORT_SEED + 1]
    ):
        texts, tags, truth = load_text(name, "tags", "full_tags")
        train, test = split_rows(len(texts), seed)
        for by in list(CONTESTANTS)[:3]:
            model = PropensityClassifier(sparse_output=False, random_state=seed)
            with mock.patch.object(NGrams, "fit", CONTESTANTS[by]):
                chances = model.fit(list(texts[train]), tags[train]).predict_proba(
                    list(texts[test])
                )
            scores = {
                "micro-F1": f1_score(truth[test], chances > model.thresholds_),
                "AP": ranking_average_precision(truth[test], chances, empty_rows="skip"),
            }
            rows.append({"set": name, "by": by, **scores})
    table = pd.DataFrame(rows).groupby(["set", "by"], sort=False).mean()
    show("PropensityClassifier on new rows", table)
    show("Mean over the sets", table.groupby("by", sort=False).mean())


PARTS = {"speed": speed, "quality": quality}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS, default="speed")
    with threadpool_limits(1):
        PARTS[parser.parse_args().part]()
