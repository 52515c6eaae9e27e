"""The tagger as it is shipped. Parts: quality, precision, speed, million, serve, audit.

`quality` sets the model file beside the estimator.
`speed` needs napkinXC. Run the timed parts on a quiet machine.
"""

import argparse
import os
import subprocess
import sys
import time
import warnings
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from skml_weaklabel import PropensityClassifier
from skml_weaklabel.experiment import make_split
from skml_weaklabel.metrics import f1_score, measure_quality
from skml_weaklabel.workflows import example, load_model, save_model

from ..natural_splits import Split
from ..real_data import NINE, SIX, data_file, load, load_table, split_rows
from . import peers, taggers
from .measuring import REPORT_SEED, in_a_new_process, show
from .synthetic import write_short_texts

PRECISION = 0.9


def through_a_file(model):
    with TemporaryDirectory() as folder:
        save_model(model, Path(folder, "tagger.skml"))
        return load_model(Path(folder, "tagger.skml"))


def cases(seeds):
    """Yield a group, a set, the arguments of a fit, and the test rows' true labels."""
    for name, seed in product(SIX, seeds):
        split = Split(name, seed)
        yield "natural", name, (split.X, split.frame(), split.X_test, seed), split.y_test
    for scheme, name, seed in product(["cap", "positives"], NINE, seeds):
        split = make_split(load(name), seed, 0, scheme)
        yield scheme, name, (split.X_train, split.y_weak, split.X_test, split.seed), split.y_test


def estimator_and_file(X, y, X_new, seed):
    model = PropensityClassifier(random_state=seed).fit(X, y)
    return model.predict(X_new), through_a_file(model).predict(X_new)


def quality(arguments):
    groups, names, jobs, truths = zip(*cases(arguments.seeds), strict=True)
    found = Parallel(n_jobs=-1)(delayed(estimator_and_file)(*job) for job in jobs)
    predicted = dict(zip(["estimator", "file"], zip(*found, strict=True), strict=True))
    scores = {who: list(map(f1_score, truths, own)) for who, own in predicted.items()}
    table = pd.DataFrame(scores, [list(groups), list(names)])
    show("Test micro-F1", table.groupby(level=[0, 1], sort=False).mean())
    print(table.groupby(level=0, sort=False).mean().round(4))


def with_complete_tags(name, seed):
    if name in NINE:
        X, y = load(name).X, load(name).y
    else:
        X, y = load_table(name, "full_tags" if name in SIX else "tags")
    train, test = split_rows(len(y), seed)
    rows = X.iloc if isinstance(X, pd.DataFrame) else X
    model = PropensityClassifier(random_state=seed).fit(rows[train], y[train] * 1.0)
    return {"tags": "complete", "set": name} | promises_kept(model, rows[test], y[test])


def with_checked_rows(name, seed):
    if name in SIX:
        split = Split(name, seed)
        X, y, truth, X_new, y_new = split.X, split.y, split.truth, split.X_test, split.y_test
    else:
        split = make_split(load(name), seed, 0, "positives")
        X, y, truth = split.X_train, split.y_weak, split.y_train
        X_new, y_new = split.X_test, split.y_test
    is_checked = np.random.default_rng([seed, 1]).permutation(len(y)) < 100
    answers = (2 * truth.astype(int) - 1) * is_checked[:, None]
    model = PropensityClassifier(random_state=seed).fit(X, y * 1.0, answers=answers)
    return {"tags": "100 checked", "set": name} | promises_kept(model, X_new, y_new)


def promises_kept(model, X_new, y_new):
    """Set what the model's file says of itself beside what it does on new rows."""
    tagger = through_a_file(model)
    said, predicted, found = tagger.quality_.overall, tagger.predict(X_new), {}
    real = measure_quality(y_new, predicted, tagger.classes_, "checked", np.ones(len(y_new)), None)
    for name in ("precision", "recall", "f1"):
        # The test rows are a sample too, so both intervals' widths count.
        reaches = [(own[f"{name}_high"] - own[f"{name}_low"]) / 2 for own in (said, real.overall)]
        found[f"{name} held"] = abs(said[name] - real.overall[name]) <= np.hypot(*reaches)
    found["F1 said less real"] = said["f1"] - real.overall["f1"]
    try:
        tags = tagger.predict_tags(X_new, precision=PRECISION)
    except ValueError:
        return found | {"predicts": 0, "right": 0, "given": 0, "true": y_new.sum()}
    right = sum(y_new[row, own].sum() for row, own in enumerate(tags))
    counts = {"right": right, "given": sum(map(len, tags)), "true": y_new.sum()}
    return found | {"predicts": 1, "lowest": right / max(counts["given"], 1), **counts}


def precision(arguments):
    runs = [(with_complete_tags, name) for name in [*SIX, *NINE, "nlupp-banking"]]
    runs += [(with_checked_rows, name) for name in [*SIX, *NINE]]
    jobs = (delayed(run)(name, seed) for (run, name), seed in product(runs, arguments.seeds))
    table = pd.DataFrame(Parallel(n_jobs=-1)(jobs))
    by_set = table.groupby(["tags", "set"], sort=False)
    sums = by_set[["predicts", "right", "given", "true"]].sum()
    kept = sums[["predicts", "given"]].assign(
        precision=sums["right"] / sums["given"],
        lowest=by_set["lowest"].min(),
        recall=sums["right"] / sums["true"],
    )
    show(f"precision={PRECISION}, over {len(arguments.seeds)} splits", kept)
    reported = table.filter(regex="held|said").astype(float).groupby(table["tags"]).mean()
    show("The reported figures beside those of the test rows", reported)


def command(*words, **variables):
    """Run a command, and return its seconds, CPU seconds and peak memory."""
    start, program = time.perf_counter(), [sys.executable, "-m", "skml_weaklabel", *map(str, words)]
    with subprocess.Popen(program, stdout=subprocess.DEVNULL, env=os.environ | variables) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{words[0]} failed")
    return {
        "wall s": time.perf_counter() - start,
        "CPU s": usage.ru_utime + usage.ru_stime,
        "peak MB": usage.ru_maxrss * 1024 / 1e6,
    }


def table_of(name):
    table = pd.read_csv(data_file(f"text/{name}", ".csv"), keep_default_na=False)
    return table.drop(columns="full_tags", errors="ignore")


def fit_alone(X, y, X_new):
    taggers.load_compiled_code()
    start = time.process_time()
    model = PropensityClassifier(random_state=0).fit(X, y)
    return time.process_time() - start, model.predict_proba(X_new)


def beside_napkinxc(name, seed):
    own, tf_idf, (y, truth) = peers.prepare(name, seed, None)
    seconds, scores = in_a_new_process(fit_alone, own[0], y, own[1], threads=1)
    # One new row, so that its time is that of the fit.
    cost = in_a_new_process(taggers.napkinxc, tf_idf[0], y, tf_idf[1][:1], threads=1)[2]
    their_scores = in_a_new_process(taggers.napkinxc, tf_idf[0], y, tf_idf[1], threads=1)[0]
    ours, theirs = (peers.quality(own, 0.5, y, truth)["P@1"] for own in (scores, their_scores))
    return {
        "CPU s": seconds,
        "napkinXC's": cost["CPU s"],
        "P@1": ours,
        "lead, %": 100 * (ours - theirs),
    }


def beside_logistic_regression(folder, seed):
    table = table_of("goemotions")
    train, test = (table.iloc[rows] for rows in split_rows(len(table), seed))
    train.to_csv(folder / "goemotions.csv", index=False)
    words = ("train", folder / "goemotions.csv", "-o", folder / "goemotions.skml", "--force")
    ours = min((command(*words) for _ in range(3)), key=lambda cost: cost["wall s"])
    ours["micro-F1"] = tags_f1(folder / "goemotions.skml", test)
    _, (X, X_new), (y, truth) = peers.prepare("goemotions", seed, None)
    runs = (in_a_new_process(taggers.logistic, X, y, X_new, threads=1) for _ in range(3))
    scores, _, theirs = min(runs, key=lambda run: run[2]["wall s"])
    cut = peers.tuned_cut(taggers.logistic, X, y)
    theirs["micro-F1"] = peers.quality(scores, cut, y, truth)["micro-F1"]
    return pd.DataFrame({"train": ours, "logistic, one fit": theirs}).T.dropna(axis=1)


def tags_f1(model, table):
    return f1_score(table["tags"].str.split("|"), load_model(model).predict_tags(table))


def milliseconds_a_row(model, texts):
    tagger, seconds = load_model(model), []
    for text in texts:
        start = time.perf_counter()
        tagger.predict_tags(text)
        seconds.append(time.perf_counter() - start)
    return 1000 * np.median(seconds)


def speed(arguments):
    seed = arguments.seeds[0]
    fits = {
        name: pd.DataFrame([beside_napkinxc(name, own) for own in arguments.seeds]).mean()
        for name in ("bibtex", "delicious")
    }
    fits = pd.DataFrame(fits).T
    show("A fit on one thread", fits.assign(ratio=fits["CPU s"] / fits["napkinXC's"]))
    with TemporaryDirectory() as name:
        folder, files = Path(name), {}
        show("goemotions, the best of three", beside_logistic_regression(folder, seed))
        for name in ("docred", "nlupp-banking", "goemotions"):
            table, model = table_of(name), folder / f"{name}.skml"
            if not model.exists():
                table.to_csv(folder / "table.csv", index=False)
                command("train", folder / "table.csv", "-o", model)
            row_time = milliseconds_a_row(model, table["text"][:300])
            files[name] = {"MB": model.stat().st_size / 1e6, "ms for one row": row_time}
        show("Model files", pd.DataFrame(files).T)
        words = ("train", example(folder)[0], "-o", folder / "first.skml", "--force")
        runs = {run: command(*words, NUMBA_CACHE_DIR=str(folder)) for run in ("first", "second")}
        show("train on the example, with nothing compiled yet", pd.DataFrame(runs).T)


def million(arguments):
    with TemporaryDirectory() as name:
        folder, costs = Path(name), {}
        write_short_texts(folder / "new.csv", 10_000, seed=arguments.seeds[0] + 1)
        for n_rows in (100_000, 1_000_000):
            write_short_texts(folder / "rows.csv", n_rows, seed=arguments.seeds[0])
            cost = command("train", folder / "rows.csv", "-o", folder / "m.skml", "--force")
            cost["micro-F1"] = tags_f1(folder / "m.skml", pd.read_csv(folder / "new.csv"))
            costs[n_rows] = cost | {"file MB": (folder / "m.skml").stat().st_size / 1e6}
        show("train on short texts with 100 labels", pd.DataFrame(costs).T)

        (folder / "parts").mkdir()
        for part in range(8):
            write_short_texts(folder / "parts" / f"{part}.csv", 25_000, seed=part)
        words = ("predict", folder / "m.skml", folder / "parts")
        costs = {n: command(*words, "-o", folder / f"out{n}", "--jobs", n) for n in (1, 2)}
        show("predict on 200,000 rows in eight files, by --jobs", pd.DataFrame(costs).T["wall s"])


def serve(_):
    subprocess.run([sys.executable, "-m", "tests.benchmarks.serve_load"], check=True)


def audit(_):
    subprocess.run([sys.executable, "-m", "tests.benchmarks.audit_speed"], check=True)


PARTS = {part.__name__: part for part in (quality, precision, speed, million, serve, audit)}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--seed", type=int, default=REPORT_SEED)
    parser.add_argument("--splits", type=int, default=3)
    arguments = parser.parse_args()
    arguments.seeds = range(arguments.seed, arguments.seed + arguments.splits)
    for part in arguments.parts:
        PARTS[part](arguments)
