"""The served page in a real browser, against the real command."""

import sys

import pandas as pd
import psutil
import pytest

from skml_weaklabel.workflows import example

from ..browser import LAPTOP, PHONE, is_in_view, press, ready, served_profile, ticked
from ..workflows.reviewing import TRUTH, check_rows, desk_for
from .clients import running_review, saved_tags

pytestmark = [pytest.mark.slow, pytest.mark.browser]


@pytest.fixture
def tickets(tmp_path):
    return example(tmp_path)[0]


@pytest.fixture
def profile(chromium):
    with served_profile(chromium, **LAPTOP) as own:
        yield own


def opened(profile, address):
    page = profile.new_page()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(address)
    ready(page)
    return page


def row_on(page):
    return page.inner_text("#rows .quiet bdi")


def check_by_keys(page):
    name = row_on(page)
    for tag in set(TRUTH[name]) - set(ticked(page)):
        page.keyboard.type(tag[:4])
        page.keyboard.press("Enter")
    press(page, "Enter")
    return name


def check_by_touch(page):
    name = row_on(page)
    for tag in set(TRUTH[name]) - set(ticked(page)):
        page.tap(f".choice label:has-text('{tag}')")
    page.tap("#confirm")
    ready(page)
    return name


@pytest.mark.parametrize(
    ("device", "check"), [(LAPTOP, check_by_keys), (PHONE, check_by_touch)], ids=["keys", "touch"]
)
def test_a_review_outlives_a_kill(chromium, tickets, device, check):
    with served_profile(chromium, **device) as profile:
        with running_review(tickets, "--reviewer", "first") as (process, address):
            page = opened(profile, address)
            names = [check(page) for _ in range(6)]
            assert page.inner_text("#last").startswith(f"Saved row {names[-1]}")
            process.kill()
            process.wait()
            waiting = check(page)
            assert page.inner_text("#trouble").startswith("Not saved. The server does not answer")
            assert saved_tags(tickets) == {name: set(TRUTH[name]) for name in names}

        port = address.split("/")[2].split(":")[1]
        with running_review(tickets, "--reviewer", "first", "--port", port) as (_, again):
            page.click("#confirm")
            page.wait_for_selector("#trouble:has-text('lacks the token')")
            page = opened(profile, again)
            assert row_on(page) == waiting and set(ticked(page)) == set(TRUTH[waiting])
            names += [check(page) for _ in range(2)]
            page.wait_for_selector("#meter[aria-busy=false]:has-text('8 checked')")
            assert "%" in page.inner_text("#headline")
            assert is_in_view(page, "header button, #headline, .choice label, #confirm")
    assert saved_tags(tickets) == {name: set(TRUTH[name]) for name in names}
    assert set(pd.read_csv(tickets.with_name("answers.csv"))["reviewer"]) == {"first"}


def test_from_enough_rows_to_one_tag_and_the_results(profile, tickets):
    with desk_for(tickets) as desk:
        check_rows(desk, 49)
    with running_review(tickets) as (_, address):
        page = opened(profile, address)
        page.click("#similar summary")
        page.wait_for_selector("#similar-rows .row >> nth=4")
        press(page, "6")
        in_hand = row_on(page), ticked(page)
        for aim in ("mistakes", "sample"):
            page.click(f"[data-aim={aim}]")
            ready(page)
        assert (row_on(page), ticked(page)) == in_hand
        press(page, "6")
        while not page.is_visible("#pause"):
            check_by_keys(page)
            page.wait_for_selector("#meter[aria-busy=false]")
        assert page.inner_text("#pause-title") == "That is enough to measure"
        press(page, "Tab", "Tab", "Enter")
        page.keyboard.type("doo")
        press(page, "Enter")
        names = page.locator(".line .quiet bdi").all_text_contents()
        assert page.locator(".line mark").first.inner_text().lower() in ("door", "lock")
        wrong = [str(at + 1) for at, name in enumerate(names) if "doors" not in TRUTH[name]]
        press(page, "0", *wrong, "Enter")
        singles = pd.read_csv(tickets.with_name("answers.csv")).query("label == 'doors'")
        assert singles["id"].tolist() == names
        assert (singles["answer"] == "yes").tolist() == ["doors" in TRUTH[name] for name in names]

        press(page, "ArrowLeft", "y" if singles["answer"].iloc[-1] == "no" else "n")
        page.click("#show-results")
        with page.expect_download() as download:
            page.click("#results >> text=Download the completed file")
        completed = pd.read_csv(download.value.path(), keep_default_na=False, index_col="id")
        is_changed = ["doors" in TRUTH[name] for name in names] != completed["tags"][
            names
        ].str.contains("doors")
        assert is_changed.tolist() == [False] * (len(names) - 1) + [True]
        with profile.expect_page() as tab:
            page.click("#results >> text=Open the audit")
        assert "of the true tags are missing" in tab.value.inner_text("#rate")
        assert "recover tickets.csv --answers answers.csv" in page.inner_text("#commands")


def test_two_tabs_get_other_rows_and_see_each_others_corrections(profile, tickets):
    with running_review(tickets) as (_, address):
        first, second = opened(profile, address), opened(profile, address)
        names = [check_by_keys(page) for page in (first, second) * 2]
        assert len({*names, row_on(first), row_on(second)}) == 6
        for page, tag in ((first, "lift"), (second, "stairs")):
            press(page, "ArrowLeft")
            page.keyboard.type(tag)
            press(page, "Enter")
        press(first, "Enter")
        press(second, "Enter")
        assert "answered elsewhere" in second.inner_text("#trouble")
        assert "lift" in second.inner_text("#trouble") and "lift" in saved_tags(tickets)[names[-1]]
        press(second, "Enter")
        assert saved_tags(tickets)[names[-1]] == {*TRUTH[names[-1]], "stairs"}
        in_hand = row_on(first)
        first.reload()
        ready(first)
        assert row_on(first) == in_hand


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
def test_a_full_disk_and_a_changed_file_are_told_and_lose_nothing(profile, tickets):
    with running_review(tickets) as (process, address):
        page, server = opened(profile, address), psutil.Process(process.pid)
        names, usual = [check_by_keys(page)], server.rlimit(psutil.RLIMIT_FSIZE)
        server.rlimit(psutil.RLIMIT_FSIZE, (100, usual[1]))
        names.append(check_by_keys(page))
        assert "Not saved. answers.csv: File too large. Make room" in page.inner_text("#trouble")
        assert row_on(page) == names[-1] and saved_tags(tickets).keys() == {names[0]}
        server.rlimit(psutil.RLIMIT_FSIZE, usual)
        press(page, "Enter")
        assert page.is_hidden("#trouble")

        tickets.write_text(tickets.read_text() + "T999,A new ticket,doors\n")
        page.wait_for_selector("#problem:has-text('tickets.csv has changed')")
        names.append(check_by_keys(page))
        assert page.inner_text("#pause-title") == "The data file has changed"
    assert saved_tags(tickets) == {name: set(TRUTH[name]) for name in names}
