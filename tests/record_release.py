"""Record this release's examples and fitted estimators, for later releases to be tested against.

Run it as ``python -m tests.record_release``. It never replaces a file.
"""

import json
import lzma
import pickle

import sklearn

from skml_weaklabel import __version__

from .examples import all_examples
from .stored_samples import STORED, default_estimators, special_cases


def store(name, content):
    path = STORED / name
    if path.exists():
        print("Kept", name)
    else:
        path.write_bytes(content)
        print("Wrote", name)


if __name__ == "__main__":
    store(f"examples-{__version__}.json", (json.dumps(all_examples(), indent=1) + "\n").encode())
    ending = f"{__version__}-sklearn-{sklearn.__version__}.pickle.xz"
    store(f"estimators-{ending}", lzma.compress(pickle.dumps(default_estimators())))
    for name, sample in special_cases():
        store(f"case-{name}-{ending}", lzma.compress(pickle.dumps(sample)))
