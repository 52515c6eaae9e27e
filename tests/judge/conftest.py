import os

import pytest


@pytest.fixture(autouse=True)
def no_keys(monkeypatch):
    """Whoever runs the tests may have real keys in their environment."""
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("SKML_WEAKLABEL_JUDGE_KEY", raising=False)


@pytest.fixture(autouse=True)
def own_cache_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SKML_WEAKLABEL_CACHE", str(tmp_path_factory.mktemp("cache")))
