"""The ARFF reader against liac-arff, on uncompressed files."""

import gzip
import shutil
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import arff
import numpy as np

from skml_weaklabel.dataset import Dataset, load_arff, save_arff

from ..real_data import data_file
from .measuring import best_times, show


def unpacked(name, folder):
    path, copy = data_file(f"{name}/{name}"), folder / f"{name}.arff"
    copy.write_bytes(
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    )
    shutil.copy(path.with_name(f"{name}.xml"), folder)
    return copy


def synthetic(n_rows, folder):
    rng, path = np.random.default_rng(0), folder / f"rows{n_rows}.arff"
    save_arff(
        Dataset(rng.normal(size=(n_rows, 100)).round(6), rng.random((n_rows, 20)) < 0.2), path
    )
    return path


def liac(path, mode):
    with path.open() as file:
        return arff.load(file, return_type=mode)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        large, small = synthetic(41_000, folder), synthetic(4_100, folder)
        files = {unpacked("yeast", folder): arff.DENSE, large: arff.DENSE}
        files |= {unpacked(name, folder): arff.COO for name in ("bibtex", "delicious")}
        rows = []
        for path, mode in files.items():
            ours, theirs = best_times(
                partial(load_arff, path), partial(liac, path, mode), repeats=9
            )
            size = path.stat().st_size / 1e6
            rows.append(
                {
                    "file": path.name,
                    "MB": size,
                    "ours": ours,
                    "liac": theirs,
                    "speed-up": theirs / ours,
                }
            )
        show("Seconds to load", rows)

        tenth, whole = best_times(partial(load_arff, small), partial(load_arff, large))
        print(f"Ten times the rows take {whole / tenth:.1f} times as long")
        tracemalloc.start()
        data = load_arff(large)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"Peak memory is {peak / (data.X.nbytes + data.y.nbytes):.2f} times the arrays")


if __name__ == "__main__":
    main()
