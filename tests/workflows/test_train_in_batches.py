"""train learns from the rows beyond its sample."""

import numpy as np
import pandas as pd
import pytest

from skml_weaklabel import PropensityClassifier
from skml_weaklabel.metrics import f1_score
from skml_weaklabel.workflows import load_model, train

from ..sampling import lowered


def messages(n_rows, seed):
    """Each of 400 words tells one of six tags, so a few hundred rows cannot teach them all."""
    language, rng = np.random.default_rng(0), np.random.default_rng(seed)
    words = np.array(["".join(language.choice([*"abcdefghijkl"], 7)) for _ in range(400)])
    used = rng.integers(400, size=(n_rows, 3))
    tags = ["|".join(sorted({f"tag{word % 6}" for word in row})) for row in used]
    return pd.DataFrame({"text": map(" ".join, words[used]), "tags": tags})


def trained_in_batches(table, folder, **options):
    table.to_csv(folder / "rows.csv", index=False)
    with lowered(SAMPLE_ROWS=300, BATCH_ROWS=500):
        return train(folder / "rows.csv", folder / "m.skml", **options)


@pytest.mark.slow
@pytest.mark.parametrize("share_recorded", [1, 0.6])
def test_the_other_rows_make_the_tagger_better(tmp_path, share_recorded):
    table, new, rng = messages(3000, 1), messages(500, 2), np.random.default_rng(3)
    kept = [
        [t for t in row if rng.random() < share_recorded] for row in table["tags"].str.split("|")
    ]
    # Sorted by tag, as exports often are.
    table = table.assign(tags=list(map("|".join, kept))).sort_values("tags")
    result = trained_in_batches(table, tmp_path)
    assert len(result.data.X) < 400 and len(result.data.X) + result.n_other_rows == 3000

    alone = PropensityClassifier(random_state=0).fit(result.data.X, result.data.tags)
    with_others, without = (
        f1_score(new["tags"].str.split("|"), model.predict_tags(new))
        for model in (load_model(tmp_path / "m.skml"), alone)
    )
    assert with_others > max(without + 0.1, 0.8)


def test_copies_among_the_other_rows_do_not_flatter_the_sample(tmp_path):
    table = messages(700, 1)
    table["tags"] = np.random.default_rng(0).permutation(table["tags"])
    quality = trained_in_batches(pd.concat([table] * 3), tmp_path).model.quality_
    by_chance = table["tags"].str.count("tag").mean() / 6
    assert quality.overall["precision"] < by_chance + 0.07


def test_numbers_with_unknown_cells_are_learned_in_batches(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(2500, 40)).round(3)).add_prefix("n")
    truth = X.to_numpy() @ rng.normal(size=(40, 4)) > 2
    y = pd.DataFrame(np.where(rng.random(truth.shape) < 0.5, "?", 1 * truth), columns=[*"abcd"])
    result = trained_in_batches(X.join(y)[:2000], tmp_path, labels=[*"abcd"])
    assert result.n_other_rows > 1500 and result.model.quality_.against == "known"
    alone = PropensityClassifier(label_encoding="nan", random_state=0)
    alone.fit(result.data.X, result.data.y)
    with_others, without = (
        f1_score(truth[2000:], model.predict(X[2000:])) for model in (result.model, alone)
    )
    assert with_others > max(without + 0.05, 0.85)
