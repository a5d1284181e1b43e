"""Accepting a held run publishes what that run showed, or nothing."""

import pytest

from openceres.errors import HeldBackError, InputError
from openceres.report.run import Offsets, open_run, summarize
from openceres.report.sites import site_statuses
from tests.support import library
from tests.support.airflow import write_site_file
from tests.support.web import WebServer

pytestmark = pytest.mark.slow


def accept(home, pages):
    return library.run(home, pages, options={"accept_held": True})


def shown_delta(home):
    summary = summarize(open_run(home, "books"), 200, Offsets())
    return [{row["id"] for row in rows.rows} for rows in (summary.added, summary.retired)]


@pytest.fixture
def held_at_its_crawl(home, tmp_path):
    """Most pages are gone, and the rest are redesigned, so that accepting has to learn the site again."""
    pages = library.write_pages(tmp_path / "pages", range(12))
    library.run(home, pages)
    for n in range(5, 12):
        (pages / f"{n}.html").unlink()
    library.write_pages(pages, range(5), redesigned=True, changes={"Price": "$20.00"})
    with pytest.raises(HeldBackError, match="crawl gate"):
        library.run(home, pages)
    return pages


def test_accepting_publishes_what_was_shown(home, held_at_its_crawl):
    def current():
        return {row["id"] for row in library.rows(home, "FROM current_triples")}

    before = current()
    added, retired = shown_delta(home)
    assert (len(added), len(retired)) == (5, 40)
    with pytest.raises(HeldBackError, match="became"):
        accept(home, held_at_its_crawl)
    assert shown_delta(home) == [added, retired]
    accept(home, held_at_its_crawl)
    assert current() == before - retired | added


def test_accepting_holds_again_where_it_would_publish_something_else(home, held_at_its_crawl):
    with pytest.raises(HeldBackError):
        accept(home, held_at_its_crawl)
    other = {"options": {"accept_held": True}, "predicates": {"rename": {"Price": "Cost"}}}
    with pytest.raises(HeldBackError, match="differ from what the accepted run showed"):
        library.run(home, held_at_its_crawl, **other)
    assert library.current_facts(home) == library.expected_facts(range(12))
    assert library.run(home, held_at_its_crawl, **other).status == "published"


def test_accepting_a_hold_that_is_outdated_leaves_the_newer_one_standing(home, held_at_its_crawl):
    write_site_file(home, "books", held_at_its_crawl)
    late = library.run(home, held_at_its_crawl, options={"accept_held": True, "held_run": "an earlier one"})
    assert (late.status, [site.status for site in site_statuses(home, bool)]) == ("skipped", ["held"])


def test_a_run_that_read_no_page_cannot_be_accepted(home):
    with WebServer(
        {"/": "<title>Down for maintenance</title><h1>Down for maintenance</h1><p>Back soon.</p>"}
    ) as server:
        with pytest.raises(HeldBackError) as hold:
            library.run(home, server.url())
        assert "openceres accept" not in str(hold.value)
        with pytest.raises(InputError, match="cannot be accepted"):
            accept(home, server.url())
