"""The ranking measures against scikit-learn's, on 50,000 rows and 200 labels."""

from functools import partial

import numpy as np
from sklearn.metrics import label_ranking_average_precision_score, label_ranking_loss

from skml_weaklabel.metrics import ranking_average_precision, ranking_loss

from .measuring import best_times, show


def main():
    rng, rows = np.random.default_rng(0), []
    scores = rng.random((50_000, 200))
    for density in (0.02, 0.1):
        truth = (rng.random(scores.shape) < density).astype(int)
        for pair in [
            (ranking_loss, label_ranking_loss),
            (ranking_average_precision, label_ranking_average_precision_score),
        ]:
            ours, theirs = best_times(*(partial(f, truth, scores) for f in pair), repeats=2)
            rows.append([pair[0].__name__, density, ours, theirs, theirs / ours])
    show("Seconds", rows, ["measure", "density", "ours", "scikit-learn", "speed-up"])


if __name__ == "__main__":
    main()
