"""A stored run is reused if the code behind it is the same, and only then."""

import importlib
import subprocess
import sys
from textwrap import dedent

import pandas as pd
import pytest

from skml_weaklabel.adapt import MLkNN
from skml_weaklabel.dataset import Dataset
from skml_weaklabel.experiment import METHODS, Comparison, _compare, _protocol, compare, make_split
from skml_weaklabel.experiment._choices import CLASSIFIERS, make
from skml_weaklabel.experiment._code import code_digest
from skml_weaklabel.recovery import MCWDRecoverer, _mcwd

HELPERS = """
def by_module(y): return y + 10
def by_name(y): return y + 11
def by_computed_name(y): return y + 13
"""
METHOD = '''
import collections, functools, logging, os, sys, threading, types, typing
import numpy as np
import lab_helpers
from lab_helpers import by_name
from sklearn.base import BaseEstimator

LIMIT = 20
CONFIG = {"rate": [21]}
OPTIONS = types.SimpleNamespace(rate=22)
WEIGHTS = np.array([23.0])
LOG, LOCK = logging.getLogger("lab"), threading.Lock()

def unused(): return 1

@functools.lru_cache
def cached(): return 24

@np.errstate(all="ignore")
def decorated(): return 25

class Config(typing.NamedTuple):
    size: int = 1
    def doubled(self): return 36

def marked(): pass
marked.rate = 37

@functools.singledispatch
def dispatched(value): pass
dispatched.register(int, lambda value: 38)

OTHERS = Config(), marked, dispatched, collections.defaultdict(lambda: 39), {"k": 40}.get
OTHERS += (types.SimpleNamespace(verbose=41),)

class Helper:
    def __call__(self): return 26

class Parent(BaseEstimator):
    share = 27
    def inherited(self): return 28

class Mine(Parent):
    """Its docstring."""
    def __init__(self, rule=lambda: 29): self.rule = rule
    @property
    def computed(self): return 30
    @functools.cached_property
    def remembered(self): return 31
    @staticmethod
    def static(): return 32
    @classmethod
    def of_class(cls, default=33): return default
    def fit_recover(self, X, y):
        """Says nothing."""  # Nor does this.
        import lab_late
        def inner(): return [34 for _ in "a"]
        with LOCK:
            LOG.debug((LIMIT, CONFIG, OPTIONS, WEIGHTS, cached, decorated, Helper, by_name, OTHERS))
        return lab_helpers.by_module, getattr(lab_helpers, "by_" + "computed_name"), lab_late.f
'''
FILES = {"lab_helpers": HELPERS, "lab_late": "def f(): return 35\n", "lab_method": METHOD}


@pytest.fixture
def loaded(tmp_path, monkeypatch):
    """Return a function that writes a researcher's modules with one edit, and imports them."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget():
        for name in FILES:
            sys.modules.pop(name, None)

    def load(old="", new=""):
        assert any(old in text for text in FILES.values())
        forget()
        for name, text in FILES.items():
            (tmp_path / f"{name}.py").write_text(text.replace(old, new))
        importlib.invalidate_caches()
        return importlib.import_module("lab_method").Mine()

    yield load
    forget()


@pytest.mark.parametrize("number", [10, 11, 13, *range(20, 42)])
def test_every_edit_that_a_method_reaches_is_seen(loaded, number):
    assert code_digest(loaded()) != code_digest(loaded(str(number), "99"))


@pytest.mark.parametrize(
    "edit",
    [
        ("", ""),
        ("Its docstring", "Other words"),
        ("Says nothing", "Other words"),
        ("def marked(): pass", 'def marked(): "Now it has a docstring."; pass'),
        ("# Nor does this.", "\n\n"),
        ("unused(): return 1", "unused(): return 2"),
    ],
)
def test_other_edits_do_not_count(loaded, edit):
    assert code_digest(loaded()) == code_digest(loaded(*edit))


@pytest.mark.slow
def test_a_package_that_was_installed_anew_counts_as_other_code(tmp_path):
    package = tmp_path / "site-packages" / "lab"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text("class Mine: pass\n")
    program = dedent(f"""
        import sys; sys.path.append({str(package.parent)!r})
        import lab
        from skml_weaklabel.experiment import _code
        for rate in 1, 1, 2:
            open({str(package / "far.py")!r}, "w").write(f"RATE = {{rate}}")
            _code._library_digest.cache_clear()
            print(_code.code_digest(lab.Mine()))
    """)
    first, same, other = subprocess.check_output([sys.executable, "-c", program]).split()
    assert first == same != other


@pytest.fixture
def run(complete, tmp_path, monkeypatch):
    monkeypatch.setattr(_compare, "write_outputs", lambda comparison, folder: None)
    data = Dataset(*complete, name="toy")
    return lambda *given, **more: compare(data, *given, **{"repeats": 2, "out": tmp_path} | more)


def defined(code, name):
    """As in a notebook, where there is no file to read."""
    variables = {"__name__": "notebook"}
    exec(dedent(code), variables)
    return variables[name]


def recoverer(result):
    return defined(f"class Mine:\n def fit_recover(self, X, y): return {result}", "Mine")()


def test_the_environment_and_arguments_count_if_they_are_read(monkeypatch):
    reads = defined("import os, sys\ndef f(): return os.environ['LAB_K'], sys.argv", "f")
    ignores = defined("def f(): return 'LAB_K'", "f")
    seen = []
    for variable, value, argument in [
        ("LAB_K", "1", "a"),
        ("LAB_OTHER", "1", "a"),
        ("LAB_K", "2", "a"),
        ("LAB_K", "2", "b"),
    ]:
        monkeypatch.setenv(variable, value)
        monkeypatch.setattr(sys, "argv", ["program", argument])
        seen.append((code_digest(reads), code_digest(ignores)))
    assert seen[0] == seen[1] and [len(set(column)) for column in zip(*seen, strict=True)] == [3, 1]


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
def test_workers_never_run_other_code_than_the_callers(run, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    code = "COUNT = {}\nclass Mine:\n def fit_recover(self, X, y): y[:, :COUNT] = 1; return y\n"

    def scores(n_jobs):
        return run({"mine": lab.Mine()}, out=None, n_jobs=n_jobs).results["value"].tolist()

    (tmp_path / "lab_parallel.py").write_text(code.format(1))
    lab = importlib.import_module("lab_parallel")
    first = scores(2)
    (tmp_path / "lab_parallel.py").write_text(code.format(3))
    importlib.reload(lab)
    assert first != scores(2) == scores(1)

    lab.COUNT = 1
    with pytest.warns(UserWarning, match="2 run.* are done here"):
        assert scores(2) == first
    del sys.modules["lab_parallel"]


def test_an_edited_method_runs_again_and_its_old_runs_are_kept(run, tmp_path):
    first = run({"ignore": "ignore", "mine": recoverer("y")})
    assert first.n_reused == 0
    assert run({"ignore": "ignore", "mine": recoverer("y")}).n_reused == 4

    edited = {"ignore": "ignore", "mine": recoverer("1 - y")}
    with pytest.warns(UserWarning, match="2 stored run.* of mine are not reused"):
        second = run(edited)
    assert second.n_reused == 2
    assert second.results.equals(run(edited, out=None).results)
    assert not second.results.equals(first.results)
    assert Comparison.load(tmp_path).results.equals(second.results)
    old = first.results.query("method == 'mine'").reset_index(drop=True)
    assert Comparison.load(tmp_path / "replaced/1").results.equals(old)


def test_old_runs_on_another_data_set_do_not_stay_beside_the_new(complete, run, tmp_path):
    compare({"other": complete}, {"mine": recoverer("y")}, repeats=2, out=tmp_path)
    with pytest.warns(UserWarning) as caught:
        found = run({"mine": recoverer("1 - y")})
    assert "lacks 2 run(s), such as mine on other" in str(caught[1].message)
    assert set(found.results["dataset"]) == {"toy"}


def test_an_edit_to_this_package_is_seen_too(run, monkeypatch):
    run("ignore,mcwd")
    monkeypatch.setattr(_mcwd, "TOLERANCE", 0.1)
    with pytest.warns(UserWarning, match="of mcwd are not reused"):
        assert run("ignore,mcwd").n_reused == 2
    assert run({"mcwd": MCWDRecoverer(n_jobs=2)}).n_reused == 4


def test_methods_that_are_left_out_may_not_keep_an_edited_measure(run):
    def measure(value):
        code = f"def far(): return {value}\ndef mine(y_true, y_pred, y_score): return far()"
        return [defined(code, "mine")]

    run("ignore,complete", measures=measure(1))
    with pytest.raises(ValueError, match="complete ran with other code"):
        run("ignore", measures=measure(2))
    with pytest.warns(UserWarning, match="4 stored run"):
        found = run("ignore,complete", measures=measure(2))
    assert set(found.results.query("measure == 'mine'")["value"]) == {2}


def test_an_edited_base_runs_again(run):
    class Base(MLkNN):
        def predict(self, X):
            return super().predict(X)

    run("ignore", Base())
    Base.predict = lambda self, X: 0 * MLkNN.predict(self, X)
    with pytest.warns(UserWarning, match="not reused"):
        assert run("ignore", Base()).summary()["mean"].squeeze() == 0


@pytest.mark.slow
def test_what_the_runs_themselves_change_is_no_edit(run):
    class Counting:
        calls = 0

        def fit_recover(self, X, y):
            Counting.calls += 1
            return y

    assert [run(Counting()).n_reused for _ in range(3)] == [0, 2, 2]
    assert Counting.calls == 2


def test_an_encoded_table_is_no_part_of_the_code():
    before = code_digest(_compare.perform)
    table = pd.DataFrame({"size": range(10)})
    make_split(Dataset(table, [[1, 0], [0, 1]] * 5, roles={"size": "number"}), 0)
    assert _protocol.last_encoded.by_key and code_digest(_compare.perform) == before


def digest_of_all():
    return code_digest(_compare.perform, [make(name) for name in METHODS | CLASSIFIERS])


@pytest.mark.slow
def test_our_own_code_is_the_same_in_a_new_process_and_after_use(run):
    run(repeats=1, rows_budget=5, answers_budget=5, out=None)
    program = f"from {__name__} import digest_of_all; print(digest_of_all())"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == [
        digest_of_all()
    ]
