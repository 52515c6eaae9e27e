"""evaluate gives the figures that scikit-learn does for the tags that predict writes."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file
from sklearn.metrics import precision_recall_fscore_support

from skml_weaklabel import PropensityClassifier, WeakLabelWarning
from skml_weaklabel.cli import main
from skml_weaklabel.dataset import Dataset, read_strings, save, write_frame
from skml_weaklabel.workflows import evaluate, load_model, predict, save_model, suggest, train

from ..sampling import lowered
from ..word_model import WordModel

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
WORDS = {"doors": "hinge", "heating": "radiator", "plumbing": "drain"}
TAGS = list(WORDS)
MEASURES = ["precision", "recall", "f1"]


def tickets(n_rows, seed):
    """Return rows whose words tell their tags most of the time."""
    rng = np.random.default_rng(seed)
    y = rng.random((n_rows, 3)) < 0.3
    y[np.arange(n_rows), rng.integers(3, size=n_rows)] = True
    words = [" ".join(np.array([*WORDS.values()])[row]) for row in y ^ (rng.random(y.shape) < 0.1)]
    columns = {
        "id": [f"T{seed}-{row}" for row in range(n_rows)],
        "text": [f"please look at the {own} in room {rng.integers(10**6)}" for own in words],
        "wing": rng.choice(["north", "south", "7"], n_rows),
        "cost": rng.random(n_rows).round(2) * 50,
        "topics": ["|".join(np.array(TAGS)[row]) for row in y],
    }
    return pd.DataFrame(columns)


OLD, NEW = tickets(150, 0), tickets(120, 1)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    OLD.to_csv(folder / "old.csv", index=False)
    train(folder / "old.csv", folder / "good.skml", labels="topics")
    shuffled = OLD.assign(topics=OLD["topics"].sample(frac=1, random_state=0).to_numpy())
    shuffled.drop(columns="cost").to_csv(folder / "bad.csv", index=False)
    train(folder / "bad.csv", folder / "bad.skml", labels="topics")
    return folder


@pytest.fixture(autouse=True)
def working_folder(models, tmp_path, monkeypatch):
    shutil.copytree(models, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    saved(NEW, "new.csv")


def saved(frame, name="rows.csv"):
    write_frame(frame, Path(name))
    return name


def flags(cells, tags=TAGS):
    return np.array([[tag in cell.lower().split("|") for tag in tags] for cell in cells], int)


def predicted(frame, model="good.skml", tags=TAGS, **options):
    predict(model, saved(frame, "in.csv"), "out.csv", overwrite=True, **options)
    return flags(read_strings(Path("out.csv"))["predicted"], tags)


def assert_figures(quality, truth, given, weights=None):
    expected = precision_recall_fscore_support(truth, given, average="micro", sample_weight=weights)
    np.testing.assert_allclose(quality.overall[MEASURES], expected[:3])
    assert quality.n_rows == len(truth)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
def test_figures_overall_and_by_tag(suffix):
    result = evaluate("good.skml", saved(NEW, f"rows.{suffix}"))
    truth, given = flags(NEW["topics"]), predicted(NEW)
    assert_figures(result.quality, truth, given)
    by_tag = result.by_tag.loc[TAGS, [*MEASURES, "support"]].T
    np.testing.assert_allclose(by_tag, precision_recall_fscore_support(truth, given))
    assert result.passes and not result.n_maybe_seen and "precision reads too low" in str(result)


def test_a_small_file_is_read_as_predict_reads_it():
    rows = NEW[:3].assign(wing="7", cost=[1, 2, 3], text=["hinge", "drain", "radiator"], id="same")
    rows = rows.assign(predicted="x", noted="01/02/2024")
    result = evaluate("good.skml", saved(rows))
    assert_figures(result.quality, flags(rows["topics"]), predicted(rows.iloc[:, :4]))


def test_numbers_and_tags_are_spelled_as_in_training():
    rng = np.random.default_rng(0)
    sizes = rng.choice([1.125, 1125.5], 60)
    table = pd.DataFrame({"size": sizes + rng.random(60).round(3) / 8})
    table["tags"] = np.where(sizes < 2, "small, light", "big|heavy")
    table.to_csv("comma.csv", decimal=",", index=False)
    train("comma.csv", "comma.skml")
    Path("rows.csv").write_text('size,tags\n"1,201","small, light"\n"1,202","small, light"\n')
    result = evaluate("comma.skml", "rows.csv", all_rows=True)
    assert result.by_tag.loc["small, light", "f1"] == result.quality.overall["f1"] == 1


def test_an_unknown_tag_is_missed_and_spellings_match():
    rows = NEW.assign(topics=NEW["topics"].str.upper() + np.where(NEW.index < 30, "|lift", ""))
    result, tags = evaluate("good.skml", saved(rows)), [*TAGS, "lift"]
    assert_figures(result.quality, flags(rows["topics"], tags), predicted(rows, tags=tags))
    assert "count as missed: 'lift'" in str(result)


def test_a_tag_is_wrong_only_where_the_file_could_have_it():
    rows = NEW.assign(topics=NEW["topics"].str.replace("plumbing", "doors"))
    assert_figures(
        evaluate("good.skml", saved(rows)).quality, flags(rows["topics"]), predicted(NEW)
    )
    assert "no row has, which count as wrong: 'plumbing'" in str(evaluate("good.skml", "rows.csv"))
    truth = flags(NEW["topics"])[:, :2]
    columns = NEW.drop(columns="topics").assign(Doors=truth[:, 0], heating=truth[:, 1])
    result = evaluate("good.skml", saved(columns))
    assert_figures(result.quality, truth, predicted(NEW)[:, :2])
    assert "not measured: 'plumbing'" in str(result)


def test_a_model_of_0_1_columns_on_lists_of_tags():
    columns = pd.DataFrame(flags(OLD["topics"]), columns=TAGS)
    train(saved(OLD[["text"]].join(columns)), "flags.skml", labels=TAGS)
    quality = evaluate("flags.skml", saved(NEW.rename(columns={"topics": "tags"}))).quality
    assert_figures(quality, flags(NEW["topics"]), predicted(NEW, "flags.skml"))


def test_unknown_cells_do_not_count():
    truth, is_known = flags(NEW["topics"]), np.random.default_rng(0).random((120, 3)) < 0.6
    cells = pd.DataFrame(np.where(is_known, truth.astype(str), "?"), columns=TAGS)
    quality = evaluate("good.skml", saved(NEW.drop(columns="topics").join(cells))).quality
    rows = is_known.any(axis=1)
    assert_figures(quality, (truth * is_known)[rows], (predicted(NEW) * is_known)[rows])
    assert quality.against == "known"
    assert evaluate("good.skml", "new.csv", label_encoding="nan").quality.against == "complete"


def test_rows_without_tags():
    rows = NEW.assign(topics=NEW["topics"].mask(NEW.index < 40, ""))
    truth, given = flags(rows["topics"]), predicted(rows)
    result = evaluate("good.skml", saved(rows))
    assert_figures(result.quality, truth, given)
    assert "40 of the 120 rows have no tag" in str(result)
    skipped = evaluate("good.skml", "rows.csv", untagged="skipped")
    assert_figures(skipped.quality, truth[40:], given[40:])


def test_copies_in_groups_are_no_more_evidence():
    once = evaluate("good.skml", "new.csv", against="bad.skml")
    copies = saved(pd.concat([NEW] * 5).rename(columns={"id": "thread"}))
    result = evaluate("good.skml", copies, against="bad.skml", groups="thread", row_per_tag=False)
    pd.testing.assert_frame_equal(result.difference, once.difference)
    assert result.quality.overall["f1_low"] == pytest.approx(
        once.quality.overall["f1_low"], abs=0.01
    )


def test_an_item_with_a_row_for_each_tag_counts_once():
    rows = NEW.assign(topics=NEW["topics"].str.split("|")).explode("topics")
    assert_figures(evaluate("good.skml", saved(rows)).quality, flags(NEW["topics"]), predicted(NEW))


def test_precision_measures_the_sure_tags():
    sure = predicted(NEW, precision=0.9)
    assert 0 < sure.sum() < predicted(NEW).sum()
    quality = evaluate("good.skml", "new.csv", precision=0.9).quality
    assert_figures(quality, flags(NEW["topics"]), sure)
    with pytest.raises(ValueError, match=r"bad\.skml: The evidence does not support"):
        evaluate("good.skml", "new.csv", precision=0.9, against="bad.skml")


def checked_sheet(aim="rows"):
    """Return 60 rows of a file with a tag on each row, of which the first 50 are filled in."""
    saved(NEW.assign(topics=NEW["topics"].str.split("|").str[0]), "weak.csv")
    sheet = suggest("weak.csv", labels="topics", aim=aim, top=60).table
    rows = NEW.set_index("id").loc[sheet["id"][:50]].reset_index()
    written = rows["topics"].mask(rows["topics"] == sheet["recorded"][:50].to_numpy(), "ok")
    return sheet.assign(tags=[*written, *[""] * 10]), rows


@pytest.mark.slow
@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_checked_rows_as_the_file_or_as_answers(name):
    sheet, rows = checked_sheet()
    saved(sheet, name)
    for result in evaluate("good.skml", name), evaluate("good.skml", "weak.csv", answers=name):
        assert_figures(result.quality, flags(rows["topics"]), predicted(rows))
        assert result.quality.against == "checked"
    train("weak.csv", "weak.skml", labels="topics")
    for file, answers in [(name, None), ("weak.csv", name)]:
        with pytest.raises(ValueError, match="Only 0 of 50 match no training row"):
            evaluate("weak.skml", file, answers=answers)


def test_a_sheet_gives_back_the_cells_that_were_trained_on():
    days = [f"{row % 28 + 1:02}/03/2024" for row in range(len(OLD))]
    costs = [f"1,{row + 101}" for row in range(len(OLD) - 1)] + ["2,5"]
    OLD.assign(text="=" + OLD["text"], time=days, cost=costs).to_csv("odd.csv", index=False)
    train("odd.csv", "odd.skml", labels="topics")
    command = "suggest odd.csv --labels topics --aim rows --top 30 -o sheet.csv"
    assert main(command.split()) == 0
    pd.read_csv("sheet.csv", dtype=str).assign(tags="ok").to_csv("sheet.csv", index=False)
    with pytest.raises(ValueError, match="Only 0 of 30"):
        evaluate("odd.skml", "sheet.csv")


def test_a_checker_may_write_a_new_tag_no_tag_or_a_remark():
    sheet, rows = checked_sheet()
    sheet.loc[sheet.index[:5], "tags"] = ["not sure", "doors|lift", "lift", "none", "roof"]
    sheet.loc[sheet.index[4], "suggested"] = "roof"
    rows.loc[1:4, "topics"], tags = ["doors|lift", "lift", "", "roof"], [*TAGS, "lift", "roof"]
    with pytest.warns(WeakLabelWarning, match="'not sure' could not be read"):
        result = evaluate("good.skml", saved(sheet))
    assert_figures(result.quality, flags(rows["topics"][1:], tags), predicted(rows[1:], tags=tags))


def test_picked_rows_measure_nothing():
    saved(checked_sheet("fix-rows")[0], "picked.csv")
    sheet, _ = checked_sheet()
    saved(sheet.assign(tags=sheet["tags"].replace("ok", "")), "mistakes.csv")
    for name in ("picked.csv", "mistakes.csv"):
        for file, answers in [(name, None), ("weak.csv", name)]:
            with pytest.raises(ValueError, match=r"no fair sample.*picked"):
                evaluate("good.skml", file, answers=answers)
    with pytest.raises(ValueError, match=r"no column 'cost'.*answers="):
        evaluate("good.skml", saved(sheet.drop(columns="cost")))
    with pytest.raises(ValueError, match="no column 'row_key'"):
        evaluate("good.skml", saved(sheet.iloc[:, :8]))


def test_training_rows_are_left_out():
    saved(pd.concat([OLD.assign(topics="seen"), NEW]))
    result = evaluate("good.skml", "rows.csv", against="bad.skml")
    assert result.by_tag.loc["seen", "support"] == 0 and 50 < result.quality.n_rows < 85
    assert result.n_maybe_seen == 270 - result.quality.n_rows and "that match none count" in str(
        result
    )
    everything = evaluate("good.skml", "rows.csv", all_rows=True)
    assert everything.quality.n_rows == 270 and "may be too high" in str(everything)


def test_the_record_covers_batches_and_outlasts_saving():
    with lowered():
        assert train("old.csv", "batches.skml", labels="topics").n_other_rows
    save_model(load_model("batches.skml"), "copy.skml")
    with pytest.raises(ValueError, match=r"Only 0 of 150 match no training row.*all_rows"):
        evaluate("copy.skml", saved(OLD.iloc[::-1, ::-1], "old.xlsx"))


def numbers(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(90, 4)).round(3)
    return X, (X[:, :3] + rng.normal(size=(90, 3)) / 2 > 0.4).astype(int)


def write_numbers(name, X, y):
    if name.endswith(".svm"):
        dump_svmlight_file(X, y, name, multilabel=True)
    elif name.endswith(".mat"):
        savemat(name, {"data": X, "target": y})
    elif name.endswith(".csv"):
        saved(pd.DataFrame(X, columns=list("pqrs")).join(pd.DataFrame(y, columns=TAGS)), name)
    else:
        save(Dataset(X, y, label_names=TAGS), name)


@pytest.mark.parametrize("suffix", ["arff", "svm", "mat", "csv"])
def test_files_of_numbers_and_models_without_names(suffix):
    (X, y), (new_X, new_y) = numbers(0), numbers(1)
    write_numbers(f"a.{suffix}", X, y)
    write_numbers(f"b.{suffix}", new_X, new_y)
    options = {"labels": TAGS} if suffix == "csv" else {}
    model = train(f"a.{suffix}", "a.skml", untagged="empty", **options).model
    given = model.predict(pd.DataFrame(new_X, columns=list(model.columns))).toarray()
    assert_figures(evaluate("a.skml", f"b.{suffix}").quality, new_y, given)
    with pytest.raises(ValueError, match="Only 0 of 90"):
        evaluate("a.skml", f"a.{suffix}")
    save_model(PropensityClassifier(random_state=0).fit(X, y), "bare.skml")
    result = evaluate("bare.skml", f"b.{suffix}", **options)
    assert_figures(result.quality, new_y, load_model("bare.skml").predict(new_X).toarray())
    assert "cannot be told" in str(result)


@pytest.mark.filterwarnings("ignore:Some rows have a label without its parent")
def test_weights_and_the_hierarchy_of_the_file_or_the_model():
    (X, y), (new_X, new_y) = numbers(0), numbers(1)
    data = Dataset(X, y, label_names=TAGS, hierarchy={"doors": "heating"})
    save(data, "a.arff")
    given = train("a.arff", "a.skml", untagged="empty").model.predict(new_X).toarray()
    weights, truth = np.arange(90) % 3, new_y.copy()
    truth[:, 1] |= truth[:, 0]
    for name, hierarchy in [("b.arff", data.hierarchy), ("c.arff", {})]:
        save(replace(data, X=new_X, y=new_y, sample_weight=weights, hierarchy=hierarchy), name)
        kept = weights > 0
        assert_figures(evaluate("a.skml", name).quality, truth[kept], given[kept], weights[kept])


def test_a_model_from_python_needs_names_for_named_tags():
    features, truth = ["text", "wing", "cost"], flags(NEW["topics"])
    model = PropensityClassifier(random_state=0).fit(OLD[features], OLD["topics"].str.split("|"))
    save_model(model, "named.skml")
    quality = evaluate("named.skml", "new.csv", labels="topics").quality
    assert_figures(quality, truth, load_model("named.skml").predict(NEW).toarray())
    save_model(model.fit(OLD[features], flags(OLD["topics"])), "bare.skml")
    with pytest.raises(ValueError, match="no names for its 3 labels"):
        evaluate("bare.skml", "new.csv", labels="topics")


def test_only_one_of_two_models_needs_the_embedding(embedding_models):
    embedding_models["words"] = WordModel()
    train("old.csv", "embedded.skml", labels="topics", embed="words")
    result = evaluate("embedded.skml", "new.csv", against="good.skml", embed="words")
    truth = flags(NEW["topics"])
    assert_figures(result.quality, truth, predicted(NEW, "embedded.skml", embed="words"))
    assert_figures(result.old_quality, truth, predicted(NEW))
    with pytest.raises(ValueError, match="needs the embedding model 'words'"):
        evaluate("good.skml", "new.csv", against="embedded.skml")


def test_a_model_of_format_1():
    folder = Path(__file__).parents[1] / "stored" / "model-1"
    rows = pd.read_csv(folder / "tagged.csv").assign(tags=["doors", "plumbing|heating"] * 4)
    result = evaluate(folder / "tagger.skml", saved(rows))
    assert_figures(result.quality, flags(rows["tags"]), flags(rows["predicted"]))
    assert "cannot be told" in str(result)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("bad.skml new.csv --against good.skml", 3, "The new model is worse"),
        ("good.skml new.csv --against bad.skml", 0, "The new model is better"),
        ("good.skml new.csv --against good.skml", 0, "do not differ"),
        ("bad.skml few.csv --against good.skml", 0, "too small to tell"),
        ("bad.skml few.csv --against good.skml --max-drop 0.02", 3, "fails --max-drop 0.02"),
        ("bad.skml new.csv --against good.skml --max-drop 0.9", 0, "passes --max-drop 0.9"),
        ("good.skml new.csv --max-drop 0.1", 1, "Name one with --against"),
        ("good.skml new.csv --embed other", 1, "Leave out --embed"),
        ("good.skml new.csv --labels wing", 1, "'wing' is a feature of the model"),
        ("good.skml new.csv --labels id", 1, "knows none of the file's tags"),
        ("good.skml old.csv", 1, "pass --all-rows"),
    ],
)
def test_exit_status(arguments, status, words, capsys):
    saved(NEW[:4], "few.csv")
    assert main(["evaluate", *arguments.split()]) == status
    assert words in "".join(capsys.readouterr())


def test_reports():
    result = evaluate("good.skml", "new.csv", against="bad.skml", report="report.csv")
    assert_figures(result.old_quality, flags(NEW["topics"]), predicted(NEW, "bad.skml"))
    table = pd.read_csv("report.csv", index_col="tag")
    np.testing.assert_allclose(table, result.by_tag, atol=1e-4)
    np.testing.assert_allclose(table["old_f1"], result.old_quality.by_tag["f1"], atol=1e-4)
    trained = train("old.csv", "again.skml", labels="topics", report="report.csv", overwrite=True)
    table = pd.read_csv("report.csv", index_col="tag")
    np.testing.assert_allclose(table, trained.model.quality_.by_tag, atol=1e-4)


@pytest.mark.parametrize(
    "command",
    [
        *(
            f"evaluate good.skml new.csv --against bad.skml --force --report {name}"
            for name in ("good.skml", "bad.skml", "new.csv", "no/r.csv", "r.fasttext")
        ),
        "evaluate good.skml new.csv --report old.csv",
        *(
            f"train old.csv --labels topics -o m.skml --force --report {name}"
            for name in ("m.skml", "old.csv", "r.xlsx.gz")
        ),
    ],
)
def test_a_bad_report_is_refused_before_anything_is_written(command):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(command.split()) == 1
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
