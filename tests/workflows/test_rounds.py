"""No earlier round of answers is left out by accident."""

import pandas as pd
import pytest

from skml_weaklabel.workflows import audit, evaluate, example, recover, suggest, train

from .answering import check_truthfully


@pytest.fixture
def rounds(tmp_path):
    """The data, a file of corrections, and two samples that follow it."""
    tickets, files = example(tmp_path)[0], [tmp_path / "=my (own).csv"]
    files[0].write_text("id,label,answer\nT010,electrical,yes\n")
    for name in ("first.csv", "second.csv"):
        suggest(tickets, tmp_path / name, aim="rows", top=20, answers=files)
        check_truthfully(pd.read_csv(tmp_path / name)).to_csv(tmp_path / name, index=False)
        files.append(tmp_path / name)
    return tickets, *files


def test_every_command_that_learns_misses_a_file(rounds, tmp_path):
    tickets, own, first, second = rounds
    with pytest.raises(ValueError, match=r"second\.csv goes on from first\.csv"):
        audit(tickets, answers=[own, second])
    with pytest.raises(ValueError, match=r"goes on from =my \(own\)\.csv"):
        train(tickets, tmp_path / "tagger.skml", answers=[first, second])
    with pytest.raises(ValueError, match="goes on from"):
        recover(tickets, tmp_path / "out.csv", answers=second, method="mcwd")


def test_a_file_is_known_under_another_name_but_an_older_save_is_not(rounds, tmp_path):
    tickets, own, first, second = rounds
    renamed = first.rename(tmp_path / "renamed.csv")
    assert audit(tickets, answers=[second, renamed, own]).review.n_checked_rows_ == 40
    lines = pd.read_csv(renamed)
    lines.assign(tags=lines["tags"][:10]).to_csv(renamed, index=False)
    with pytest.raises(ValueError, match=r"goes on from first\.csv"):
        audit(tickets, answers=[own, renamed, second])


def test_a_round_may_be_a_test_set_or_be_used_alone_on_purpose(rounds, trained):
    tickets, _, _, second = rounds
    model = trained[0] / "tagger.skml"
    assert evaluate(model, tickets, answers=second, all_rows=True).quality.n_rows == 20
    pd.read_csv(second).drop(columns="follows").to_csv(second, index=False)
    assert audit(tickets, answers=second).review.n_checked_rows_ == 20
