"""The code is as the architecture page says: imports point down, and use only what is exported."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

import pytest

import skml_weaklabel

ROOT = Path(skml_weaklabel.__file__).parent
PAGE = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text("utf-8")
ROWS = [line.split("|") for line in PAGE.partition("\n## ")[0].splitlines() if line[:1] == "|"]
PACKAGES = [name for row in ROWS for name in re.findall(r"`(\w+)`", row[2])]
# Each may import only those after it.
LAYERS = ["__main__", "__init__", "_register", *PACKAGES, "_version"]


def layer_of(path, root):
    return path.relative_to(root).with_suffix("").parts[0]


def imported_modules(path, root):
    """Yield each of our modules that a file imports, as the parts of its name below the root."""
    package = ".".join(path.relative_to(root.parent).parent.parts)
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        modules = set()
        if isinstance(node, ast.Import):
            modules = {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                # What follows `import` may be a module too.
                place = root.parent.joinpath(*source.split("."), alias.name)
                is_module = place.is_dir() or place.with_suffix(".py").exists()
                modules.add(f"{source}.{alias.name}" if is_module else source)
        for module in sorted(modules):
            top, *parts = module.split(".")
            if top == root.name:
                yield parts or ["__init__"]


def faults(root):
    """Return the imports that point up, and those that reach inside another subpackage."""
    upward, private = [], []
    for path in sorted(root.rglob("*.py")):
        user = layer_of(path, root)
        for used, *inside in imported_modules(path, root):
            found = f"{path.relative_to(root).as_posix()} imports {'.'.join([used, *inside])}"
            if LAYERS.index(used) < LAYERS.index(user):
                upward.append(found)
            if used != user and any(part.startswith("_") for part in inside):
                private.append(found)
    return upward, private


def test_every_subpackage_has_a_layer():
    assert {layer_of(path, ROOT) for path in ROOT.rglob("*.py")} == set(LAYERS)


def test_every_package_has_its_folder_of_tests():
    assert [
        name for name in PACKAGES if not any(Path(__file__).parent.glob(f"{name}/test_*"))
    ] == []


def test_the_files_that_the_page_names_exist():
    names = re.findall(r"`([\w/]+\.py)`", PAGE.replace("`cli/_NAME.py`", ""))
    files = [path.as_posix() for top in (ROOT, Path(__file__).parent) for path in top.rglob("*.py")]
    assert names and [n for n in names if not any(f.endswith(f"/{n}") for f in files)] == []


def test_imports_point_down():
    assert faults(ROOT)[0] == []


def test_no_import_reaches_inside_another_subpackage():
    assert faults(ROOT)[1] == []


def test_no_format_imports_another():
    formats = {path.parent.name for path in ROOT.glob("dataset/*/__init__.py")}
    crossing = [
        f"{path.relative_to(ROOT)} imports {'.'.join(used)}"
        for path in sorted(ROOT.glob("dataset/*/*.py"))
        for used in imported_modules(path, ROOT)
        if used[0] == "dataset" and set(used[1:2]) & (formats - {path.parent.name})
    ]
    assert "_arff" in formats and crossing == []


@pytest.mark.parametrize(
    ("statement", "points_up", "is_private"),
    [
        ("from ..metrics import f1_score", False, False),
        ("from .._labels.parsing import parse_labels", False, False),
        ("from ._linear import Solver", False, False),
        ("from sklearn.metrics import f1_score", False, False),
        ("from ..metrics._sets import Outcomes", False, True),
        ("from ..metrics import _sets", False, True),
        ("import skml_weaklabel.metrics._sets", False, True),
        ("def late():\n    from skml_weaklabel.metrics._sets import Outcomes", False, True),
        ("from ..experiment import compare", True, False),
        ("from .. import MCWD", True, False),
        ("from ..cli._main import main", True, True),
    ],
)
def test_a_planted_import_is_judged_rightly(tmp_path, statement, points_up, is_private):
    root = tmp_path / ROOT.name
    for name, source in [("metrics/_sets.py", ""), ("adapt/_planted.py", statement)]:
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text(source)
    assert [len(found) for found in faults(root)] == [points_up, is_private]
