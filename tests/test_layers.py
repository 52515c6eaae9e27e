"""Imports point down the layers, and the package loads no extra."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import skml_weaklabel

LAYERS = [
    {"_core", "_version"},
    {"recovery", "dataset", "metrics"},
    {"_estimators", "problem_transform", "adapt", "ensemble", "model_selection"},
    {"experiment"},
    {"cli"},
]
HEIGHT = {package: height for height, layer in enumerate(LAYERS) for package in layer}


def test_imports_point_down():
    root, edges = Path(skml_weaklabel.__file__).parent, set()
    for path in root.glob("*/**/*.py"):
        package = path.relative_to(root.parent).parent.parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                target = resolve_name("." * node.level + (node.module or ""), ".".join(package))
                edges.add((package[1], target.split(".")[1]))
    assert ("cli", "experiment") in edges
    assert [(user, used) for user, used in edges if HEIGHT[user] < HEIGHT[used]] == []


def test_no_extra_is_imported():
    program = "import sys, skml_weaklabel.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "sklearn" in loaded and not {"matplotlib", "distributed", "dask", "faiss"} & set(loaded)
