from pathlib import Path

import pytest

from skml_weaklabel.web import tagging_app


@pytest.fixture(scope="session")
def text_model(trained):
    return trained[0] / "tagger.skml"


@pytest.fixture(scope="session")
def table_model():
    """A file of format 1, with a text, a category, a number and a date."""
    return Path(__file__).parents[1] / "stored" / "model-1" / "tagger.skml"


@pytest.fixture(scope="session")
def text_app(text_model):
    return tagging_app(text_model)


@pytest.fixture(scope="session")
def table_app(table_model):
    return tagging_app(table_model)
