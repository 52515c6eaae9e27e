"""The benchmarks are too long to run here, but each must at least load against today's code."""

import importlib
import pkgutil

import pytest

from . import benchmarks

pytestmark = pytest.mark.slow
NAMES = [found.name for found in pkgutil.walk_packages(benchmarks.__path__, "tests.benchmarks.")]
OPTIONAL = {"cleanlab", "napkinxc", "omikuji", "torch", "transformers"}


@pytest.mark.parametrize("name", NAMES)
def test_a_benchmark_loads(name):
    try:
        module = importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name not in OPTIONAL:
            raise
        pytest.skip(f"{error.name} is not installed")
    assert module.__doc__ or hasattr(module, "__path__"), "Say what it measures."
