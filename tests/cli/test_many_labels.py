"""The commands never make many labels dense."""

import pandas as pd
import pytest

from skml_weaklabel.cli import main
from skml_weaklabel.model_selection import weak_label_scorer
from skml_weaklabel.workflows import load_model

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning"),
]


def test_the_commands_keep_many_labels_sparse(never_dense, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = [[f"t{i % 5}", *(f"r{i}x{j}" for j in range(10))] for i in range(2000)]
    table = pd.DataFrame({"kind": [f"k{i % 5}" for i in range(2000)]})
    table.assign(tags=list(map("|".join, rows))).to_csv("in.csv", index=False)
    for command in [
        "describe in.csv",
        "suggest in.csv -o review.csv",
        "recover in.csv -o completed.csv",
        "train in.csv -o model.skml",
        "predict model.skml in.csv --top-k 2 -o tagged.csv",
    ]:
        assert main(command.split()) == 0, capsys.readouterr().err
    tagged, model = pd.read_csv("tagged.csv", keep_default_na=False), load_model("model.skml")
    assert tagged["top_1"].tolist() == [row[0] for row in rows]
    assert tagged["predicted"].tolist() == list(map("|".join, model.predict_tags(table)))
    assert model.score(table, [[*row, "unseen"] for row in rows]) > 1
    assert weak_label_scorer("precision_at_1", label_encoding="nan")(model, table, rows) == 1
