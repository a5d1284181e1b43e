"""A page that moves is the same page, and one that is taken out of scope retires."""

import shutil

import pytest

from openceres.errors import HeldBackError
from openceres.kb.rollback import roll_back
from openceres.pipeline import steps
from openceres.report.inspection import RunView
from openceres.site.file import add_site, make_site
from openceres.site.home import Home
from openceres.store.runs import STAGES, list_runs
from tests.support import library
from tests.support.web import WebServer, link_page, redirect

pytestmark = pytest.mark.slow

BOOKS = range(6)
TWO_FIELDS = {"Publisher": None, "Published": None, "Pages": None}


def site(folder="books", changes=None):
    pages = {f"/{folder}/{n}": library.page(n, changes) for n in BOOKS}
    return {"/": link_page(pages), **pages}


def redirected(changes=None):
    return site("titles", changes) | {f"/books/{n}": redirect(f"/titles/{n}") for n in BOOKS}


def run(home, source, options=None, **settings):
    return library.run(home, source, options=options, method="colon", **settings)


def history(home):
    return library.rows(home, "SELECT id, first_seen, retired_at FROM triples ORDER BY id")


def pages(home):
    return {row["page"] for row in library.rows(home, "SELECT page FROM current_triples")}


@pytest.fixture(scope="module")
def _first_night(tmp_path_factory, _gates_in_this_process):
    home = Home.locate(tmp_path_factory.mktemp("first-night"))
    with WebServer(site()) as server:
        run(home, server.url())
        yield server, home


@pytest.fixture
def server(_first_night, home):
    shutil.copytree(_first_night[1].root, home.root)
    _first_night[0].pages = site()
    return _first_night[0]


def test_facts_follow_a_redirect_on_later_nights_and_across_a_rollback(home, server):
    before, server.pages = history(home), redirected()
    old, new = ({server.url(f"/{folder}/{n}") for n in BOOKS} for folder in ("books", "titles"))
    assert run(home, server.url()).stages["crawl"].counts["moved"] == len(BOOKS)
    assert (history(home), pages(home)) == (before, new)
    run(home, server.url(), {"reextract": True})
    assert (history(home), pages(home)) == (before, new)
    roll_back(home, "books", 1)
    assert (history(home), pages(home)) == (before, old)
    run(home, server.url())
    assert (history(home), pages(home)) == (before, new)


def test_the_gates_compare_a_moved_page_with_what_it_was(home, server):
    server.pages = redirected(TWO_FIELDS)
    with pytest.raises(HeldBackError, match='"Pages" is on 0 pages, and was on 6'):
        run(home, server.url())
    held = RunView(home, "books", list_runs(home.store, "books")[0].run_id)
    assert (len(held.delta("added")), len(held.delta("retired"))) == (0, 18)


def test_a_new_host_leaves_one_copy(home, server):
    before = history(home)
    with WebServer(site()) as other:
        for _ in range(2):
            run(home, other.url())
            assert (history(home), pages(home)) == (before, {other.url(f"/books/{n}") for n in BOOKS})


def test_a_run_that_saw_the_old_name_and_publishes_late_does_not_bring_it_back(home, server):
    add_site(home, make_site("books", {"source": server.url(), "method": "colon", "render": False}))
    before = history(home)
    for stage in STAGES[:-1]:
        steps.run_stage(home, "books", "slow", stage)
    server.pages = redirected()
    run(home, server.url())
    steps.run_stage(home, "books", "slow", "publish")
    assert (history(home), pages(home)) == (before, {server.url(f"/titles/{n}") for n in BOOKS})


def test_excluded_pages_retire_and_trip_no_gate(home, server):
    assert run(home, server.url(), crawl={"exclude": ["/[1-5]$"]}).status == "published"
    assert library.current_facts(home) == library.expected_facts([0])


def test_urls_taken_off_the_list_retire_and_are_not_fetched(home, server, tmp_path):
    (tmp_path / "urls.txt").write_text(server.url("/books/0"))
    server.requests.clear()
    run(home, tmp_path / "urls.txt")
    assert library.current_facts(home) == library.expected_facts([0])
    assert "/books/1" not in server.paths()


def test_files_keep_their_facts_when_renamed_or_moved_and_edited(home, folder, first_run):
    before = {row["id"] for row in history(home)}
    (folder / "sub").mkdir()
    (folder / "0.html").rename(folder / "first.html")
    (folder / "1.html").unlink()
    (folder / "sub/1.html").write_text(library.page(1, {"Price": "$9.00"}))
    (folder / "2.html").unlink()
    (folder / "sub/2.html").write_text(library.page(20))
    counts = library.run(home, folder).stages["crawl"].counts
    assert [counts[change] for change in ("moved", "new", "gone")] == [2, 1, 1]
    assert len({row["id"] for row in history(home)} - before) == 1 + 5

    shutil.copy(folder / "first.html", folder / "0.html")
    assert library.run(home, folder).stages["publish"].counts["added"] == 5
    assert {row["id"] for row in library.rows(home, "FROM triples WHERE page = 'first.html'")} <= before


def test_a_site_whose_pages_are_all_renamed_and_lose_fields_is_held(home, folder, first_run):
    for n in range(8):
        (folder / f"{n}.html").unlink()
        (folder / f"book-{n}.html").write_text(library.page(n, TWO_FIELDS))
    with pytest.raises(HeldBackError, match="is on 0 pages, and was on 8"):
        library.run(home, folder)
