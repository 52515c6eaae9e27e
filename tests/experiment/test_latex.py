"""A comparison's tables as LaTeX."""

import re
import shutil
import subprocess

import numpy as np
import pytest

from skml_weaklabel.experiment import METHODS

from .invented import invent, made_up

SETS = [f"set{index}" for index in range(14)]
LONG = [f"propensity_classifier with {n}00 checked rows and 300 answers" for n in range(1, 4)]
ODD = [r"_50% & $\bad{x}$ #^~", '[a]*<b>|--"c"!`', "W" * 70, "two\nlines"]


def large(methods=METHODS, sets=SETS, **options):
    rng = np.random.default_rng(0)
    means = dict(zip(methods, rng.uniform(0.3, 0.7, len(methods)), strict=True))
    return made_up(means, noise=0.02, sets=sets, **options)


def compiled(source, folder):
    """Return the log and the pages' text."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("pdflatex or pdftotext is not installed")
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (folder / "paper.tex").write_text(f"{start}\n{source}\n\\end{{document}}\n", encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace", timeout=120)
    assert done.returncode == 0, done.stdout[-2000:]
    subprocess.run(["pdftotext", "-layout", "paper.pdf"], cwd=folder, check=True)
    return done.stdout, (folder / "paper.txt").read_text(encoding="utf-8")


def test_a_table_has_booktabs_rules_and_its_label():
    comparison = made_up({"mcwd": 0.6, "ignore": -0.3, "complete": 0.9}, n_sets=2)
    table = comparison.table(format="latex", label="tab:f1", digits=2)
    rules = re.findall(r"\\(\w+rule|hline)", table)
    assert rules == ["toprule", "midrule", "midrule", "bottomrule"] and "|" not in table
    assert r"}\label{tab:f1}" in table and r"\begin{tabular}{lrr@{\qquad}r}" in table
    assert r"set0 & \textbf{0.60$\pm$0.00} & $-$0.30$\pm$0.00 & 0.90$\pm$0.00 \\" in table


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rates": [0.2, 0.4, 0.6, 0.8]},
        {"methods": ["mcwd", *LONG, *ODD], "sets": [*SETS, *LONG, *ODD]},
        {"methods": ["mcwd", "well"], "sets": SETS[:1]},
    ],
    ids=["all methods", "rates", "names", "small"],
)
def test_tables_compile_fit_the_page_and_lose_no_score(options, tmp_path):
    comparison = large(**options)
    tables = [
        comparison.table(format="latex", label="tab:a", control="mcwd", digits=4),
        comparison.table(format="latex", classifier="mlknn", readable=True),
    ]
    log, text = compiled("\n\n".join(tables), tmp_path)
    assert not re.findall("Overfull.*|Float too large.*", log)
    assert set(re.findall(r"Table (\d+):", text)) == {"1", "2"}
    expected = sorted(f"{mean:.4f}" for mean in comparison.summary()["mean"].to_numpy().ravel())
    assert sorted(re.findall(r"(\d\.\d{4}) ?±", text)) == expected


@pytest.mark.slow
def test_a_whole_overview_compiles_with_its_choices_and_failures(tmp_path):
    def score(key):
        return None if key["method"] in ODD[:2] else 0.5 + key["repeat"] / 100

    choices = {"classifier__logisticregression__C": 10.0, "k": 5, "name": ODD[0]}
    comparison = invent([*METHODS, *ODD], score, SETS, chosen=lambda key: choices)
    log, text = compiled(comparison.overview(format="latex", control="mcwd"), tmp_path)
    assert not re.findall("Overfull.*|Float too large.*", log)
    assert "Failures" in text and r"$\bad{x}$" in text
