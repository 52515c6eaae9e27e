"""What a served review hands out, and what it makes of the answers."""

import io
from pathlib import Path

import pandas as pd
import pytest

from skml_weaklabel.dataset import load
from skml_weaklabel.workflows import (
    ConflictError,
    audit,
    evaluate,
    example,
    load_model,
    recover,
    suggest,
    train,
)
from skml_weaklabel.workflows._reviewing import holds

from .answering import check_truthfully
from .reviewing import TRUTH, check_rows, desk_for, next_row, say, settled


@pytest.fixture
def tickets(tmp_path):
    return example(tmp_path)[0]


def tags_in(file):
    data = load(file)
    return dict(zip(data.row_ids, map(set, data.tags), strict=True))


@pytest.mark.slow
def test_the_interval_narrows_until_it_is_enough_and_is_the_audits(tickets):
    with desk_for(tickets) as desk:
        assert "rate" not in desk.status()["measure"]
        measures = []
        for count in (10, 15, 75):
            check_rows(desk, count)
            measures.append(settled(desk)["measure"])
    widths = [measure["high"] - measure["low"] for measure in measures]
    assert widths[0] > widths[1] > 0.1 > widths[2]
    assert [measure["rowsNeeded"] > 0 for measure in measures] == [True, True, False]
    recorded = tags_in(tickets)
    n_true, n_recorded = (sum(len(own[name]) for name in recorded) for own in (TRUTH, recorded))
    assert measures[2]["low"] < 1 - n_recorded / n_true < measures[2]["high"]
    review = audit(tickets, answers=tickets.with_name("answers.csv")).review
    assert "a sample of 100 checked" in review.summary()
    interval = measures[2]["low"], measures[2]["high"]
    assert review.missing_rate_interval_ == pytest.approx(interval, abs=0.01)


def test_likely_mistakes_find_more_and_measure_nothing(tickets):
    recorded = tags_in(tickets)
    with desk_for(tickets) as desk:
        asked = check_rows(desk, 15, "mistakes")
        assert "rate" not in settled(desk)["measure"]
        drawn = check_rows(desk, 15)
        assert settled(desk)["measure"]["sampled"] == 15
    wrong = [sum(set(TRUTH[name]) != recorded[name] for name in own) for own in (asked, drawn)]
    assert wrong[0] >= 13 > wrong[1] and not set(asked) & set(drawn)


@pytest.mark.slow
def test_one_tag_goes_down_the_rows_and_its_answers_show_in_their_check(tickets):
    with desk_for(tickets) as desk:
        first = desk.next("tab", "tag", "doors")["questions"]
        assert sum("doors" in TRUTH[each["card"]["name"]] for each in first) >= 6
        for question in first:
            say(desk, question, None if question is first[-1] else True)
        second = desk.next("tab", "tag", "doors")["questions"]
        assert len(second) == 8 and not {q["row"] for q in first} & {q["row"] for q in second}
        while (whole := next_row(desk))["row"] != first[0]["row"]:
            say(desk, whole, None)
        assert "doors" in whole["ticked"] and "doors" not in whole["card"]["tags"]
        say(desk, whole, ["urgent"])
        assert [item["answer"] for item in desk.history() if item["row"] == whole["row"]] == [
            ["urgent"]
        ]
        with pytest.raises(ConflictError) as conflict:
            say(desk, first[0], False)
        assert conflict.value.others[0]["answer"] == ["urgent"]


@pytest.mark.slow
def test_suggestions_follow_the_answers(tickets):
    with desk_for(tickets) as desk:
        suggested = []
        for _ in range(40):
            question = next_row(desk)
            if "urgent" not in question["ticked"]:
                suggested.append(question["suggested"][:1] == ["urgent"])
            say(desk, question, [*question["ticked"], "urgent"])
            settled(desk)
    assert sum(suggested[:3]) < 3 and sum(suggested[-10:]) >= 9


def test_a_restart_goes_on_with_the_same_row_and_aim(tickets):
    with desk_for(tickets) as desk:
        check_rows(desk, 3)
        waiting = next_row(desk)["row"]
    with desk_for(tickets) as desk:
        assert next_row(desk, None)["row"] == waiting
        say(desk, desk.next("tab", "tag", "doors")["questions"][0], True)
    with desk_for(tickets) as desk:
        screen = desk.next("tab", None)
        assert (screen["aim"], screen["tag"], screen["status"]["checked"]) == ("tag", "doors", 3)


def test_tabs_get_other_rows_until_one_leaves_or_falls_silent(tickets, monkeypatch):
    with desk_for(tickets) as desk:
        first, second = (next_row(desk, tab=tab)["row"] for tab in "ab")
        assert first != second and next_row(desk, tab="a")["row"] == first
        lists = [desk.next(tab, "tag", "doors")["questions"] for tab in "cd"]
        assert len({first, second, *(each["row"] for own in lists for each in own)}) == 18
        desk.leave("a")
        assert next_row(desk, tab="e")["row"] == first
        later = holds.time.monotonic() + 601
        monkeypatch.setattr(holds.time, "monotonic", lambda: later)
        desk.status("e")
        assert next_row(desk, tab="f")["row"] == second


def test_nobody_overwrites_an_answer_that_they_have_not_seen(tickets):
    with desk_for(tickets) as desk:
        question = next_row(desk)
        say(desk, question, ["doors"], "first")
        say(desk, question, ["doors"], "first")  # Sent again, since the reply was lost.
        with pytest.raises(ConflictError):
            say(desk, question, ["urgent"], "second")
        say(desk, desk.earlier_question((question["row"], None)), ["urgent"], "second")
        assert [(item["answer"], item["reviewer"]) for item in desk.history()] == [
            (["urgent"], "second")
        ]
        assert settled(desk)["measure"]["sampled"] == 1
    lines = pd.read_csv(tickets.with_name("answers.csv"))[["reviewer", "tags"]]
    assert lines.to_numpy().tolist() == [["first", '["doors"]'], ["second", '["urgent"]']]


def test_earlier_files_count_and_their_rows_are_not_asked_again(tickets):
    earlier, own = tickets.with_name("rows.csv"), tickets.with_name("more.csv")
    rows = check_truthfully(suggest(tickets, aim="rows", top=120).table)
    rows.to_csv(earlier, index=False)
    with desk_for(tickets, answers=[earlier, own]) as desk:
        assert set(check_rows(desk, 5)) == tags_in(tickets).keys() - set(rows["id"])
        assert desk.next("tab", "sample")["questions"] == []
        assert settled(desk)["checked"] == 125
        assert all(f"{earlier} --answers {own}" in line for line in desk.commands().values())
    with pytest.raises(ValueError, match=r"more\.csv goes on from rows\.csv"):
        audit(tickets, answers=own)


@pytest.mark.slow
def test_a_click_gives_what_the_commands_write(tickets, tmp_path):
    answers = tickets.with_name("answers.csv")
    with desk_for(tickets) as desk:
        check_rows(desk, 20)
        completed, report = desk.completed(), desk.audit()
    recover(tickets, tmp_path / "by hand.csv", answers=answers)
    audit(tickets, tmp_path / "by hand.html", answers=answers)
    assert completed == (tmp_path / "by hand.csv").read_bytes()
    assert report == (tmp_path / "by hand.html").read_bytes()


@pytest.mark.slow
def test_a_new_tag_is_learned_and_reaches_every_command(tickets, tmp_path):
    texts, answers = pd.read_csv(tickets)["text"], tickets.with_name("answers.csv")
    with desk_for(tickets) as desk:
        given = set()
        for _ in range(80):
            question = next_row(desk)
            name, has_it = question["card"]["name"], "light" in texts[question["row"]].lower()
            # A second spelling is the same tag.
            say(desk, question, TRUTH[name] + ["LIGHTS" if given else "Lights"] * has_it)
            given |= {name} if has_it else set()
        say(desk, desk.next("tab", "tag", "doors")["questions"][0], False)
        status = settled(desk)
        assert (status["madeTags"], status["problem"]) == (["Lights"], "")
        likeliest = desk.next("tab", "tag", "Lights")["questions"][0]
        assert "light" in texts[likeliest["row"]].lower()
        completed = tags_in_bytes(desk.completed())
    assert len(given) > 3 and given <= {name for name in completed if "Lights" in completed[name]}
    found = audit(tickets, answers=answers)
    assert "a sample of 80 checked" in found.review.summary()
    assert found.by_label.set_index("label")["missing"]["Lights"] >= len(given)
    train(tickets, tmp_path / "tagger.skml", answers=answers)
    tagged = load_model(tmp_path / "tagger.skml").tag(["The light flickers"])
    assert "Lights" in tagged["predicted"][0]
    # The rows alone are a test set too, without the single answer.
    assert evaluate(tmp_path / "tagger.skml", answers, all_rows=True).quality.n_rows == 80


@pytest.mark.slow
def test_rows_checked_before_a_tag_was_made_say_nothing_about_it(tickets):
    texts, answers = pd.read_csv(tickets)["text"], tickets.with_name("answers.csv")
    have_it = set(texts.index[texts.str.contains("(?i)light")])
    with desk_for(tickets) as desk:
        early = check_rows(desk, 60)
        while (question := next_row(desk))["row"] not in have_it:
            say(desk, question, TRUTH[question["card"]["name"]])
        before = settled(desk)["measure"]
        say(desk, question, [*TRUTH[question["card"]["name"]], "lights"])
        status = settled(desk)
        # The one row that had it on offer does not speak for all the others.
        assert status["measure"]["rate"] == pytest.approx(before["rate"], abs=0.02)
        assert len(status["notices"]) == 2 and all("'lights'" in own for own in status["notices"])
        asked = []
        for _ in range(4):
            for question in desk.next("tab", "tag", "lights")["questions"]:
                say(desk, question, question["row"] in have_it)
                asked.append(question["card"]["name"])
            settled(desk)
        assert set(asked) & set(early)
    completed = recover(tickets, tickets.with_name("completed.csv"), answers=answers).labels
    assert set(completed[:, -1].nonzero()[0]) >= have_it


@pytest.mark.filterwarnings("error")
def test_what_reading_the_answers_notices_reaches_the_page(tickets):
    answers = tickets.with_name("answers.csv")
    with desk_for(tickets) as desk:
        check_rows(desk, 12)
        assert settled(desk)["notices"] == []
        answers.write_bytes(answers.read_bytes().replace(b'""doors""', b'""dors""'))
        desk.catch_up()
        status = settled(desk)
    assert "rate" not in status["measure"] and "do not measure" in status["notices"][-1]


def test_a_command_points_out_the_answers_that_it_was_not_given(tickets, monkeypatch):
    monkeypatch.chdir(tickets.parent)
    with desk_for(tickets) as desk:
        check_rows(desk, 1)
    with pytest.warns(UserWarning, match=r"answers\.csv are not used"):
        audit("tickets.csv", "audit.html")
    assert 'review tickets.csv --answers answers.csv"' in Path("audit.html").read_text("utf-8")


def tags_in_bytes(content):
    table = pd.read_csv(io.BytesIO(content), keep_default_na=False)
    return {row.id: row.tags.split("|") for row in table.itertuples()}


@pytest.mark.parametrize("name", ["a|b", "no tags", "doors.", " ", "tab\tbed"])
def test_a_tag_that_the_file_cannot_hold_is_refused(tickets, name):
    with desk_for(tickets) as desk, pytest.raises(ValueError, match="ename"):
        say(desk, next_row(desk), ["doors", name])
    assert not tickets.with_name("answers.csv").exists()


def test_a_changed_data_file_stops_the_rows_and_loses_no_answer(tickets):
    table = pd.read_csv(tickets)
    with desk_for(tickets) as desk:
        tickets.write_bytes(tickets.read_bytes())
        question = next_row(desk)
        assert not desk.status()["problem"]
        table[::-1].to_csv(tickets, index=False)
        say(desk, question, ["urgent"])
        screen = desk.next("tab", "sample")
        assert not screen["questions"] and "tickets.csv has changed" in screen["status"]["problem"]
    with desk_for(tickets) as desk:
        (item,) = desk.history()
    assert (item["card"]["name"], item["answer"]) == (question["card"]["name"], ["urgent"])
    assert item["row"] == len(table) - 1 - question["row"]


def test_similar_rows_have_their_tags_as_answered(tickets):
    with desk_for(tickets) as desk:
        question = next_row(desk)
        say(desk, question, ["cleaning"])
        names, found = load(tickets).row_ids, []
        for card in desk.similar(question["row"]):
            others = desk.similar(names.index(card["name"]))
            found += [each["tags"] for each in others if each["name"] == question["card"]["name"]]
    assert found and all(tags == ["cleaning"] for tags in found)
