"""The FAISS recipe: its cost in quality, and its time on a million rows."""

import numpy as np

from docs.faiss_index import FaissIndex
from skml_weaklabel import MCWD
from skml_weaklabel._neighbors.graph import NeighborGraph
from skml_weaklabel.dataset import Dataset, hide_labels
from skml_weaklabel.experiment import make_split
from skml_weaklabel.metrics import f1_score

from .measuring import REPORT_SEED, fit_in_a_new_process, show
from .synthetic import clustered


def main():
    split = make_split(Dataset(*clustered(50_000, 64, 30)), REPORT_SEED)
    exact, rows = NeighborGraph(split.X_train).nearest(10), []
    for name, index in {"exact": None, "8 probes": FaissIndex(), "2 probes": FaissIndex(2)}.items():
        found = NeighborGraph(split.X_train, neighbors=index).nearest(10)
        model = MCWD(neighbors=index, random_state=0).fit(split.X_train, split.y_weak)
        recall = np.mean((exact[:, :, None] == found[:, None, :]).any(axis=2))
        rows.append([name, recall, f1_score(split.y_test, model.predict(split.X_test))])
    show("35,000 training rows", rows, ["search", "true neighbours found", "micro-F1"])

    X, y = clustered(1_000_000, 64, 30)
    model = MCWD(neighbors=FaissIndex(), random_state=0)
    measured = fit_in_a_new_process(model, X, hide_labels(y, random_state=0))
    show("A million rows", [measured], ["s", "peak MB", "MB added by fit"])


if __name__ == "__main__":
    main()
