"""Write the sample of today's model format, with the rows that it tags and what it says of them.

python -m tests.store_model

Run it only for a format that is not yet released: a released format's sample must stay.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from skml_weaklabel.workflows import predict, train
from skml_weaklabel.workflows._model_file import FORMAT

from .stored_samples import STORED


def small_table():
    """A column of each role, with few words, since the file grows with the vocabulary."""
    rng = np.random.default_rng(0)
    tag_of = {"tap": "plumbing", "key": "doors", "hot": "heating"}
    words = [rng.choice(list(tag_of), 2) for _ in range(48)]
    return pd.DataFrame(
        {
            "id": [f"T{row}" for row in range(48)],
            "text": [" ".join(row) for row in words],
            "wing": rng.choice(["north", "south"], 48),
            "cost": rng.integers(10, 99, 48) / 4,
            "opened": rng.choice(["2024-01-15", "2024-01-22", "2024-02-13"], 48),
            "tags": ["|".join(tag_of[word] for word in row[: rng.integers(3)]) for row in words],
        }
    )


def main():
    table = small_table()
    folder = STORED / f"model-{FORMAT}"
    folder.mkdir(exist_ok=True)
    model, new = folder / "tagger.skml", folder / "new.csv"
    table.tail(8).drop(columns="tags").to_csv(new, index=False)
    with tempfile.TemporaryDirectory() as scratch:
        table.head(40).to_csv(Path(scratch) / "tickets.csv", index=False)
        train(Path(scratch) / "tickets.csv", model, text="text", overwrite=True)
    predict(model, new, folder / "tagged.csv", top_k=2, overwrite=True)


if __name__ == "__main__":
    main()
