"""Record this release's examples, and a sample of each format that it writes.

Run it as ``python -m tests.record_release``. It never replaces a file.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from skml_weaklabel import __version__

from .examples import all_examples
from .stored_files import FORMATS, write_sample
from .stored_samples import (
    PICKLE_ENDING,
    STORED,
    default_estimators,
    pickled,
    pickled_datasets,
    special_cases,
)


def record(folder):
    examples = json.dumps(all_examples(), indent=1) + "\n"
    (folder / f"examples-{__version__}.json").write_bytes(examples.encode())
    (folder / f"datasets-{__version__}.pickle.xz").write_bytes(pickled(pickled_datasets()))
    ending = f"{__version__}{PICKLE_ENDING}"
    (folder / f"estimators-{ending}").write_bytes(pickled(default_estimators()))
    for name, sample in special_cases():
        (folder / f"case-{name}-{ending}").write_bytes(pickled(sample))
    for name in FORMATS:
        write_sample(name, folder / f"files-{__version__}" / name)


def main():
    if "dev" in __version__:
        sys.exit(f"{__version__} is no release. Set its version in skml_weaklabel/_version.py.")
    os.environ["SKML_WEAKLABEL_VECTOR_CACHE"] = "off"
    # Nothing is stored until all is made, so a failure leaves no half of a release.
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch))
        for made in sorted(Path(scratch).iterdir()):
            if (STORED / made.name).exists():
                print("Kept", made.name)
            else:
                shutil.move(made, STORED / made.name)
                print("Wrote", made.name)


if __name__ == "__main__":
    main()
