from dataclasses import dataclass

import pytest

from skml_weaklabel._io.state import StateFormat


@dataclass
class Branch:
    twigs: list
    length: int = 1


FORMAT = StateFormat(2, {"branch": (Branch, "twigs length")})


def test_parts_become_plain_at_any_depth_and_come_back():
    state = {"root": Branch([[Branch([], 3)]]), "other": {"a": 1}}
    twig = {"stored as": "branch", "twigs": [], "length": 3}
    root = {"stored as": "branch", "twigs": [[twig]], "length": 1}
    assert FORMAT.write(state) == {"root": root, "other": {"a": 1}, "state version": 2}
    assert FORMAT.read(FORMAT.write(state)) == state


def test_a_field_that_the_format_does_not_list_is_never_dropped_in_silence():
    with pytest.raises(TypeError, match="Branch has the fields twigs length"):
        StateFormat(1, {"branch": (Branch, "twigs")})


@pytest.mark.parametrize("state", [{"state version": 3}, {"root": {"stored as": "leaf"}}])
def test_what_a_later_release_stored_is_refused(state):
    with pytest.raises(ValueError, match="from a later release"):
        FORMAT.read(state)
