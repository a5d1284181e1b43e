import pytest

from openceres.kb.reading import open_kb
from openceres.report.inspector import inspect_source
from openceres.report.search import Search, fact_history, find_facts
from openceres.site.home import Home
from tests.support.catalogues import publish

pytestmark = pytest.mark.slow


@pytest.fixture
def kb(home):
    with open_kb(home) as kb:
        yield kb


@pytest.mark.parametrize(
    ("search", "total"),
    [
        (Search(), 66),
        (Search("amber HARBOUR price"), 1),
        (Search("amber harbour price", retired=True), 2),
        (Search("price", "predicate"), 12),
        (Search("price", "object"), 0),
        (Search("gull", "object"), 3),
        (Search("gull", "subject"), 0),
        (Search("GÜLL prèss", "object"), 3),
        (Search('"gull press" publisher'), 3),
        (Search("“press gull”"), 0),
        (Search("publishe", "predicate"), 24),
        (Search(predicate="Publisher"), 12),
        (Search("%"), 0),
        (Search("' OR true --"), 0),
    ],
)
def test_search(kb, search, total):
    assert find_facts(kb, search, ["books"], 10, 0).total == total


def test_paging_shows_each_fact_once(kb):
    slices = [find_facts(kb, Search(), ["books"], 25, offset) for offset in (0, 25, 50)]
    assert len({row["id"] for found in slices for row in found.rows}) == slices[-1].end == 66


def test_no_readable_site_gives_no_fact(kb):
    assert find_facts(kb, Search(), [], 10, 0).rows == []


def test_history_shows_the_gap_and_the_value_that_filled_it(kb):
    [fact] = find_facts(kb, Search("$12.50"), ["books"], 10, 0).rows
    history = fact_history(kb, "books", fact["id"])
    first, between, last = history.timeline
    assert [period.fact["object"] for period in history.timeline] == ["$12.50", "$99.00", "$12.50"]
    assert (first.end, between.end, last.end) == (between.start, last.start, None)
    other = fact_history(kb, "books", between.fact["id"])
    assert [period[:2] for period in other.timeline] == [period[:2] for period in history.timeline]


def test_a_retired_fact_leads_to_the_page_as_it_was(home, kb):
    [fact] = find_facts(kb, Search("$99.00", retired=True), ["books"], 10, 0).rows
    inspection = inspect_source(home, fact)
    assert "$99.00" in inspection.html
    assert fact["id"] in [row["id"] for row in inspection.facts]


@pytest.mark.parametrize(
    ("shown", "typed"), [("Łódź", "lodz"), ("Søren", "SOREN"), ("Große", "grosse"), ("Ann’s", "ann's")]
)
def test_a_word_is_found_as_a_plain_keyboard_types_it(tmp_path, shown, typed):
    publish(Home(tmp_path), "towns", {"a": ("Town", {"Name": shown}), "b": ("Other", {"Name": "Hull"})})
    with open_kb(Home(tmp_path)) as kb:
        for text in (shown, typed):
            assert [row["object"] for row in find_facts(kb, Search(text), ["towns"], 9, 0).rows] == [shown]
