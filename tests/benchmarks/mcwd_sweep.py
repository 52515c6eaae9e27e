"""Print MCWD's ablation, and its sensitivity to k, e and c, and draw the manual's figure of them.

Run ``python -m tests.benchmarks.mcwd_sweep [FOLDER]`` with SKML_WEAKLABEL_DATA set. A folder keeps
the runs. The paper uses k = 10, e = 0.8 and c = 0.2, and allows e in (0.5, 1) and c in (0, 0.5).
"""

import re
import sys
from pathlib import Path

from skml_weaklabel._io.writing import write_text
from skml_weaklabel.experiment import sweep

from ..real_data import NINE, load

FIGURE = Path(__file__).parents[2] / "docs/figures/sweep.svg"
PARAMETERS = {
    "k": [3, 5, 10, 20, 40],
    "high_confidence": [0.6, 0.7, 0.8, 0.9],
    "low_confidence": [0.1, 0.2, 0.3, 0.4],
    "seeding": [True, False],
    "correlation": [True, False],
}


def shrunk(svg):
    """Drop the groups' names, the clipping, the spaces, and digits that no screen can show."""
    svg = re.sub(r'(?<=<g) id="[^"]*"| clip-path="[^"]*"|(?<=\.\d\d)\d{2,}(?=[ "\n)])', "", svg)
    return re.sub(r"(?<=>)\s+(?=<)", "", svg) + "\n"


def main(out=None):
    sets = [load(name) for name in NINE]
    swept = sweep(sets, "mcwd", PARAMETERS, repeats=5, random_state=1000, plot=FIGURE, out=out)
    write_text(FIGURE, shrunk(FIGURE.read_text(encoding="utf-8").strip()))
    for measure in ("micro_f1", "macro_f1", "one_error"):
        print(swept.table(measure, format="markdown"), end="\n\n")
        print(swept.comparison.against("mcwd", measure).to_string(), end="\n\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
