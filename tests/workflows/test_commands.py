"""The commands that pages offer for pasting, against the real parser and a real shell."""

import argparse
import gzip
import inspect
import io
import os
import shlex
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from skml_weaklabel.cli import build_parser, main
from skml_weaklabel.cli._flags import add_load_flags, add_settings, options_of
from skml_weaklabel.dataset import Dataset, FileLimits, load, load_arff, save
from skml_weaklabel.workflows import _commands, example, train
from skml_weaklabel.workflows._commands import command, next_steps, only_in_python
from skml_weaklabel.workflows._session import Session

pytestmark = pytest.mark.skipif(os.name == "nt", reason="These commands are for a POSIX shell.")
ODD_WORDS = ["two words", "it's", '"$HOME" `id` *', "-x", "a\tb\r", "a\nb\n", "né\xa0日本", "a\\"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def parsed(words):
    return options_of(build_parser().parse_args(words))


def as_the_shell_splits(line):
    script = "printf '%s\\0' " + line.removeprefix("skml-weaklabel ")
    printed = subprocess.run(["sh", "-c", script], capture_output=True, check=True).stdout
    return list(map(os.fsdecode, printed.split(b"\0")[:-1]))


def made_again(words):
    options = parsed(["train", *words, "-o", "m"])
    shared = {k: v for k, v in options.items() if k not in inspect.signature(train).parameters}
    line = command(Session(options["file"], shared), "train", "-o", "m")
    return options, parsed(as_the_shell_splits(line))


def every_shared_flag():
    parser = argparse.ArgumentParser(add_help=False)
    add_settings(parser)
    add_load_flags(parser)
    for action in parser._actions:
        for flag in action.option_strings:
            if action.nargs == 0:
                yield [flag]
            elif flag.startswith("--judge"):
                # These are refused alone.
                others = ["--judge=http://127.0.0.1:9/v1", "--judge-model=m"]
                value = {"--judge": "http://localhost:9/a&b", "--judge-budget": "0"}.get(
                    flag, "-a b.csv"
                )
                yield [f"{flag}={value}", *(o for o in others if not o.startswith(f"{flag}="))]
            elif flag == "--limit":
                yield [f"--limit={limit.name}=7" for limit in fields(FileLimits)]
            else:
                usual = {int: ["0", "3"], float: ["0.125"]}.get(action.type, ["-a b,c", "tab"])
                yield from ([f"{flag}={value}"] for value in action.choices or usual)


@pytest.mark.parametrize("flag", list(every_shared_flag()), ids=lambda flag: flag[0])
def test_every_flag_comes_back(flag):
    given, again = made_again(["data/t.csv", *flag, *flag])
    assert again == given


def test_those_are_all_the_flags_but_the_commands_own():
    (commands,) = build_parser()._subparsers._group_actions
    tried = {flag[0].partition("=")[0] for flag in every_shared_flag()}
    own = {"-h", "--help", "-o", "--output", "--force", "--overwrite", "--top"}
    assert set(commands.choices["audit"]._option_string_actions) == tried | own


@pytest.mark.parametrize("word", [*ODD_WORDS, "", os.fsdecode(b"caf\xe9")], ids=ascii)
def test_odd_names_and_values_pass_through_a_shell(word):
    flags = [f"--{name}={word}" for name in ("tag-separator", "sheet", "ignore", "groups")]
    given, again = made_again([f"./{word}.csv", f"--answers=./{word}.xlsx", *flags])
    assert again == given


def test_a_command_in_full():
    defaults = {"seed": 0, "verbose": True, "sheet": None, "limits": FileLimits()}
    session = Session("data/t.csv", {"ignore": "note", "answers": "old/a.csv", **defaults})
    assert command(session, "audit", "-o", Path("-a.html"), more_answers=["b.csv"]) == (
        "skml-weaklabel audit data/t.csv --ignore note --answers old/a.csv --answers b.csv "
        "-o ./-a.html"
    )
    options = {"separator": "\t", "row_per_tag": np.False_, "missing_rate": np.float64(0.5)}
    assert command(Session("t.csv", options), "audit").endswith(
        "t.csv --separator tab --no-row-per-tag --missing-rate 0.5"
    )


def test_every_argument_of_load_is_a_flag_or_is_named():
    arguments = {*inspect.signature(load).parameters, *inspect.signature(load_arff).parameters}
    flags = vars(build_parser().parse_args(["audit", "t.csv"]))
    others = arguments - {*flags, "path", "file", "options", "limits"}
    assert set(only_in_python(Session("t.arff", dict.fromkeys(others, "x")))) == others


@pytest.mark.parametrize(
    "option",
    [{"sparse": False}, {"xml": io.BytesIO()}, {"ignore": ["a, b"]}, {"tag_separator": "--"}],
)
def test_a_command_that_would_read_other_data_does_not_run(option, capsys):
    with pytest.raises(SystemExit):
        parsed(as_the_shell_splits(command(Session("t.arff", option), "audit")))
    assert f"--only-in-python={next(iter(option))}" in capsys.readouterr().err


def test_quoting_for_windows(monkeypatch):
    monkeypatch.setattr(_commands, "_IS_WINDOWS", True)
    options = {"tag_separator": "|", "ignore": ["a", "b"], "sheet": '5" é', "embed": "my model\\"}
    assert command(Session("C:\\data\\t.csv", options), "audit") == (
        'skml-weaklabel audit C:\\data\\t.csv --tag-separator "|" --ignore "a,b" '
        '--sheet "5"" é" --embed "my model\\\\"'
    )


def test_no_output_replaces_a_file():
    for name in ("audit.html", "tagger.skml", "v1.2-recovered.xml"):
        Path(name).touch()
    steps = next_steps(Session("data/v1.2.arff.gz", {}), taken=[Path("audit-2.html").resolve()])
    outputs = [line.split()[-1] for line in steps.values()]
    assert outputs == ["audit-3.html", "v1.2-recovered-2.arff.gz", "tagger-2.skml"]


@pytest.mark.parametrize(
    "name", ["t.csv.gz", "t.arff", "t.arff.xz", "t.xlsx", "t.jsonl", "t.txt", "t", "misnamed.json"]
)
def test_recover_takes_the_name_of_its_output(name):
    X = np.random.default_rng(0).normal(size=(30, 2))
    data = Dataset(X, np.c_[X[:, 0] > 0, X[:, 0] <= 0].astype(int))
    options = {"file_format": "csv"} if name in ("t", "t.txt", "misnamed.json") else {}
    save(data, "first.csv" if options else name)
    if options:
        Path("first.csv").rename(name)
    words = shlex.split(list(next_steps(Session(name, options)).values())[1])
    assert main([*words[1:], "--method", "mcwd"]) == 0
    assert load(words[-1], **options).y.shape == (30, 2)


@pytest.mark.slow
def test_the_next_steps_run_when_pasted():
    Path("-my data").mkdir()
    table = pd.read_csv(example("-my data")[0]).assign(**{"who's note": lambda t: t["tags"]})
    file = Path("-my data/t.txt.gz")
    file.write_bytes(gzip.compress(table.to_csv(sep="\t", index=False).encode()))
    Path("-a.csv").write_text("id,label,answer\nT010,heating,yes\n")
    options = {"file_format": "csv", "separator": "\t", "ignore": "who's note", "untagged": "empty"}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for line in next_steps(Session(file, options), ["-a.csv"]).values():
        subprocess.run(["sh", "-c", line], check=True, env=os.environ | {"PATH": path})
    assert "1 single answer" in Path("audit.html").read_text("utf-8")
    assert "heating" in pd.read_csv("t-recovered.txt.gz", sep="\t", index_col="id")["tags"]["T010"]
    assert Path("tagger.skml").is_file()
