"""Pickle sample data sets of this release with the files it saves, for later releases to match."""

import io
import lzma
import pickle
import tempfile
from pathlib import Path

import pandas as pd

from skml_weaklabel import __version__
from skml_weaklabel.dataset import ArffError, ArffLimits, Dataset, load_arff, save_arff

MEKA = """% Ponds
@relation 'ponds: -C -2'
@attribute site string
@attribute depth integer
@attribute bed {clay,sand,rock}
@attribute seen date yyyy-MM-dd
@attribute animal {0,1}
@attribute newt {-1,0,1}
@data
north,2,rock,2020-03-01,1,0,{2}
'far south',?,clay,?,0,-1
"""
XML = '<labels><label name="animal"><label name="newt"/></label></labels>'


def samples():
    frame = pd.DataFrame(
        {
            "depth": [1.5, None, 3],
            "site": ["north", None, "far south"],
            "bed": pd.Categorical(["clay", None, "rock"], ["sand", "clay", "rock"]),
            "shaded": pd.Categorical(["no", "yes", "no"], ["yes", "no"]),
            "seen": pd.to_datetime(["2020-03-01 12:00:00.250", None, "1999-12-31 00:00:00.000"]),
            "fenced": [True, False, True],
        }
    )
    return {
        "meka": load_arff(io.StringIO(MEKA)),
        "mulan": load_arff(io.StringIO(MEKA), xml=io.StringIO(XML), sparse=True),
        "frame": Dataset(frame, pd.DataFrame({"frog": [1, 0, 1], "newt": [None, 1, 0]})),
        "arrays": Dataset([[0.5], [1.5]], [[1, 0], [0, 1]]),
    }


def saved_files(data):
    with tempfile.TemporaryDirectory() as folder:
        save_arff(data, Path(folder, "mulan.arff"))
        if not data.hierarchy:
            save_arff(data, Path(folder, "meka.arff"), "meka")
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


if __name__ == "__main__":
    content = {
        "datasets": {name: (data, saved_files(data)) for name, data in samples().items()},
        "limits": ArffLimits(xml_depth=7),
        "error": ArffError("a cause", 3, "ponds.arff"),
    }
    stored = Path(__file__).parent / "stored" / f"datasets-{__version__}.pickle.xz"
    stored.write_bytes(lzma.compress(pickle.dumps(content)))
