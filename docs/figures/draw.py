"""Draw the manual's figure of the ways to hide labels."""

from pathlib import Path

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from skml_weaklabel._io.writing import atomic_file
from skml_weaklabel.dataset import hide_labels
from skml_weaklabel.experiment import _drawing

FOLDER = Path(__file__).parent
COLOURS = {"0": "#f4f4f4", "1": "#1f5f99", "0, truly 1": "#f0a030", "NaN": "#999999"}


def draw_schemes():
    y = (np.random.default_rng(1).random((8, 6)) < np.linspace(0.9, 0.25, 6)).astype(int)
    figure = Figure(figsize=(7.5, 1.8))
    names = ["complete", "cap", "positives", "long_tail", "cells", "rows"]
    for axes, name in zip(figure.subplots(1, len(names)), names, strict=True):
        weak = y if name == "complete" else hide_labels(y, name, random_state=0)
        kinds = np.where(np.isnan(weak), 3, np.where(weak < y, 2, weak))
        axes.pcolormesh(
            kinds, cmap=ListedColormap(list(COLOURS.values())), vmin=0, vmax=3, ec="white"
        )
        axes.set_title(name, fontsize=10)
        axes.set_axis_off()
    patches = [Patch(color=colour, label=label) for label, colour in COLOURS.items()]
    figure.legend(
        handles=patches, loc="upper center", bbox_to_anchor=(0.5, 0.1), ncols=4, frameon=False
    )
    with atomic_file(FOLDER / "schemes.svg") as file:
        _drawing.save(figure, file, "svg")


if __name__ == "__main__":
    draw_schemes()
