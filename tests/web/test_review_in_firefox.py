"""The main path of both review pages in a second browser."""

import pandas as pd
import pytest

from skml_weaklabel.workflows import audit, example, suggest

from ..browser import IS_READY, running_firefox
from ..workflows.reviewing import TRUTH
from .clients import running_review, saved_tags

pytestmark = [pytest.mark.slow, pytest.mark.browser]
ENTER = "\ue007"
IS_IN_VIEW = """return [...document.querySelectorAll(arguments[0])].every((one) => {
  const { left, right, bottom } = one.getBoundingClientRect();
  return left >= 0 && right <= innerWidth && bottom <= innerHeight;
})"""


@pytest.fixture
def firefox(tmp_path):
    with running_firefox(tmp_path) as driver:
        yield driver


def wait(firefox, test):
    from selenium.webdriver.support.wait import WebDriverWait

    return WebDriverWait(firefox, 30, 0.05).until(lambda _: test())


def ready(firefox):
    wait(firefox, lambda: firefox.execute_script(f"return {IS_READY}"))


def found(firefox, selector):
    return firefox.find_elements("css selector", selector)


def check_row(firefox):
    from selenium.webdriver import ActionChains

    ready(firefox)
    name = found(firefox, "#rows .quiet bdi")[0].text
    shown = {each.text for each in found(firefox, ".choice.ticked label bdi")}
    typed = "".join(tag[:4] + ENTER for tag in set(TRUTH[name]) - shown)
    ActionChains(firefox).send_keys(typed + ENTER).perform()
    ready(firefox)
    return name


# Firefox has no narrower window than the second.
@pytest.mark.parametrize("size", [(1280, 800), (450, 760)], ids=["laptop", "phone"])
def test_a_served_review_outlives_a_kill(firefox, tmp_path, size):
    tickets, completed = example(tmp_path)[0], tmp_path / "tickets-recovered.csv"
    firefox.set_window_size(*size)
    with running_review(tickets) as (process, address):
        firefox.get(address)
        names = [check_row(firefox) for _ in range(4)]
        process.kill()
    with running_review(tickets) as (_, address):
        firefox.get(address)
        names += [check_row(firefox) for _ in range(4)]
        assert firefox.execute_script(IS_IN_VIEW, "header button, .choice, #buttons button")
        found(firefox, "#show-history")[0].click()
        wait(firefox, lambda: len(found(firefox, "#history-list button")) == 8)
        found(firefox, "#history form button")[0].click()
        found(firefox, "#show-results")[0].click()
        wait(firefox, lambda: found(firefox, "#results-offers button"))[1].click()
        wait(firefox, lambda: completed.exists() and completed.stat().st_size)
    assert saved_tags(tickets) == {name: set(TRUTH[name]) for name in names}
    tags = pd.read_csv(completed, index_col="id")["tags"][names].str.split("|")
    assert tags.map(set).to_dict() == saved_tags(tickets) and len(set(names)) == 8


def test_the_page_without_a_server_saves_its_answers(firefox, tmp_path):
    tickets = example(tmp_path)[0]
    suggest(tickets, tmp_path / "review.html", top=4)
    firefox.get((tmp_path / "review.html").as_uri())
    names = [check_row(firefox) for _ in range(3)]
    found(firefox, "#save")[0].click()
    (file,) = wait(firefox, lambda: [f for f in tmp_path.glob("*-of-4.csv") if f.stat().st_size])
    answers = audit(tickets, answers=file).review.answers_
    assert (answers > 0).nnz == sum(len(TRUTH[name]) for name in names)
