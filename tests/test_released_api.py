"""Every name, argument and flag of a release keeps working."""

import argparse
import copy
import json

import numpy as np
import pytest

from skml_weaklabel.cli import main
from skml_weaklabel.dataset import Dataset, load_arff, save_arff

from .released_api import (
    api_breaks,
    argument_breaks,
    command_breaks,
    describe_api,
    describe_arguments,
    describe_commands,
)
from .stored_samples import STORED

# The command chooses this default by the type of file, so it is tested by what the command does.
TESTED_BY_BEHAVIOUR = {"skml-weaklabel recover: --method: the default is no longer 'mcwd'"}


@pytest.fixture(scope="module")
def today():
    return describe_api()


def test_the_first_release_is_recorded():
    assert (STORED / "api-0.1.0.json").exists()


@pytest.mark.parametrize("path", sorted(STORED.glob("api-*.json")), ids=lambda path: path.name)
def test_nothing_released_is_broken(path, today):
    breaks = api_breaks(json.loads(path.read_text("utf-8")), today)
    assert [found for found in breaks if found not in TESTED_BY_BEHAVIOUR] == []


def test_recover_uses_mcwd_on_arff_by_default(weak, tmp_path):
    save_arff(Dataset(*weak), tmp_path / "weak.arff")

    def recovered(name, *flags):
        output = tmp_path / f"{name}.arff"
        assert main(["recover", str(tmp_path / "weak.arff"), "-o", str(output), *flags]) == 0
        return load_arff(output).y

    by_default = recovered("default")
    assert np.array_equal(by_default, recovered("mcwd", "--method", "mcwd"))
    assert not np.array_equal(by_default, recovered("propensity", "--method", "propensity"))


@pytest.mark.parametrize(
    ("later", "is_broken"),
    [
        (lambda X, y, k=1, *, seed=0, **more: 0, False),
        (lambda X, y=None, k=1, new=2, *, newer=3, seed=0, **more: 0, False),
        (lambda X, y, k=1, seed=0, **more: 0, False),
        (lambda X, y, k=1, **more: 0, True),
        (lambda X, y, k=1, *, seed=0: 0, True),
        (lambda X, labels, k=1, *, seed=0, **more: 0, True),
        (lambda y, X, k=1, *, seed=0, **more: 0, True),
        (lambda X, y, new=2, k=1, *, seed=0, **more: 0, True),
        (lambda X, y, *, k=1, seed=0, **more: 0, True),
        (lambda X, /, y, k=1, *, seed=0, **more: 0, True),
        (lambda X, y, k=2, *, seed=0, **more: 0, True),
        (lambda X, y, k, *, seed=0, **more: 0, True),
        (lambda X, y, k=1, *, new, seed=0, **more: 0, True),
    ],
)
def test_a_changed_signature_is_judged_rightly(later, is_broken):
    released = describe_arguments(lambda X, y, k=1, *, seed=0, **more: 0)
    assert any(argument_breaks(released, describe_arguments(later))) == is_broken


@pytest.mark.parametrize(
    ("later", "is_broken"),
    [
        ({"--way": {"choices": "abc", "default": "a"}, "--new": {}}, False),
        ({"--how": {"choices": "ab", "default": "a"}}, True),
        ({"--way": {"choices": "ac", "default": "a"}}, True),
        ({"--way": {"choices": "ab", "default": "b"}}, True),
        ({"--way": {"choices": "ab", "default": "a", "nargs": 2}}, True),
        ({"--way": {"choices": "ab", "default": "a", "required": True}}, True),
        ({"--way": {"choices": "ab", "default": "a"}, "file": {}}, True),
    ],
)
def test_a_changed_command_is_judged_rightly(later, is_broken):
    def described(flags):
        parser = argparse.ArgumentParser("command")
        for flag, settings in flags.items():
            parser.add_argument(flag, **settings)
        return describe_commands(parser)["command"]

    released = described({"--way": {"choices": "ab", "default": "a"}})
    assert any(command_breaks(released, described(later))) == is_broken


def test_removals_and_moves_are_found(today):
    later = copy.deepcopy(today)
    later["names"].remove("skml_weaklabel.MCWD")
    later["classes"]["ECC"]["module"] = "elsewhere"
    later["classes"]["MCWD"]["attributes"].remove("recovered_labels_")
    del later["classes"]["MLkNN"]["methods"]["score"], later["commands"]["skml-weaklabel demo"]
    assert set(api_breaks(today, later)) == {
        "skml_weaklabel.MCWD: removed",
        "ECC: moved from skml_weaklabel.ensemble._ecc, which pickles name",
        "MCWD: recovered_labels_: removed",
        "MLkNN: score: removed",
        "skml-weaklabel demo: removed",
    }
