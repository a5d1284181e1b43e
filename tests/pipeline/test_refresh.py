"""Night after night, against a real web server."""

import shutil

import pytest

from openceres.errors import HeldBackError
from openceres.site.home import Home
from openceres.store.runs import LEARNING_STAGES
from tests.support import library
from tests.support.web import Reply, WebServer, link_page

pytestmark = pytest.mark.slow

BOOKS = range(8)


def site(numbers=BOOKS, **looks):
    pages = {f"/books/{n}": library.page(n, **looks) for n in numbers}
    return {"/": link_page(pages), **pages}


def refresh(home, server, **options):
    return library.run(home, server.url(), options=options, render=True, crawl={"retries": 0})


def identities(home):
    return library.rows(home, "SELECT id, first_seen FROM current_triples ORDER BY id")


def learned(record):
    return [stage for stage in LEARNING_STAGES if record.ran(stage)]


@pytest.fixture(scope="module")
def _first_night(tmp_path_factory):
    home = Home.locate(tmp_path_factory.mktemp("first-night"))
    with WebServer(site()) as server:
        record = refresh(home, server)
        assert record.stages["render"].counts["rendered"] == len(BOOKS)
        assert library.current_facts(home) == library.expected_facts(BOOKS)
        yield server, home


@pytest.fixture
def server(_first_night, home):
    """The site as it was on the first night, after which `home` is as that night left it."""
    server, first_home = _first_night
    shutil.copytree(first_home.root, home.root)
    server.pages = site()
    server.requests.clear()
    return server


def test_an_unchanged_site_only_moves_last_seen(home, server):
    before = library.rows(home)
    record = refresh(home, server)
    assert set(server.paths(status=304)) >= {f"/books/{n}" for n in BOOKS}
    assert (record.status, learned(record), record.stages["extract"].counts["extracted"]) == ("unchanged", [], 0)
    for old, new in zip(before, library.rows(home), strict=True):
        assert new.pop("last_seen") > old.pop("last_seen")
        assert new == old


def test_a_changed_token_changes_no_fact(home, server):
    before, server.pages = identities(home), site(token="2f9c")
    record = refresh(home, server)
    assert (record.status, learned(record), record.stages["crawl"].counts["changed"]) == ("unchanged", [], 8)
    assert identities(home) == before


def test_only_what_was_fetched_again_or_is_gone_retires(home, server):
    server.pages |= {
        "/books/0": library.page(0, {"Price": "$9.99"}),
        "/books/1": Reply(status=410),
        "/books/2": Reply(status=503),
        "/books/3": library.page(3, {"Pages": None}),
    }
    record = refresh(home, server)
    assert (learned(record), record.stages["extract"].counts["extracted"]) == ([], 2)
    retired = library.rows(home, "SELECT subject, predicate, object FROM triples WHERE retired_at IS NOT NULL")
    changed = {(library.book(0)[0], "Price", "$12.50"), (library.book(3)[0], "Pages", "262")}
    assert {tuple(row.values()) for row in retired} == changed | library.expected_facts([1])
    assert (library.book(0)[0], "Price", "$9.99") in library.current_facts(home)
    assert [record.stages["publish"].counts[change] for change in ("added", "retired")] == [1, 7]
    assert library.rows(home, "FROM triples WHERE page LIKE '%/2' AND last_seen > first_seen") == []


def test_a_crawl_cut_short_retires_nothing(home, server):
    before = identities(home)
    record = refresh(home, server, page_limit=2)
    assert record.stages["crawl"].counts["pages"] <= 2
    assert identities(home) == before


def test_a_redesign_is_relearned_and_facts_keep_their_identity(home, server):
    before, server.pages = identities(home), site(redesigned=True)
    record = refresh(home, server)
    assert learned(record) == list(LEARNING_STAGES)
    assert identities(home) == before


def test_a_new_label_is_learned(home, server):
    server.pages |= {f"/books/{n}": library.page(n, {"Translator": f"Ada Morrow{'e' * n}"}) for n in range(4)}
    record = refresh(home, server)
    assert [record.stages["publish"].counts[change] for change in ("added", "retired")] == [4, 0]


@pytest.mark.parametrize(
    "wall",
    [
        lambda path: "<title>Maintenance</title><h1>Down for maintenance</h1><p>We will be back soon.</p>",
        lambda path: f"<title>Stacks</title><h1>Einen Augenblick</h1><p>Kennung: {hash(path)}</p><p>Bitte warten.</p>",
    ],
    ids=["maintenance", "wall with a token"],
)
def test_a_wall_served_with_status_200_is_held_back(home, server, wall):
    before = library.rows(home)
    server.pages = {path: wall(path) for path in server.pages}
    with pytest.raises(HeldBackError, match="published facts are as they were"):
        refresh(home, server)
    assert library.rows(home) == before


def test_reextracting_fetches_nothing_and_leaves_last_seen(home, server):
    before = library.rows(home, "SELECT id, last_seen FROM triples ORDER BY id")
    record = refresh(home, server, reextract=True)
    assert (server.paths(), record.stages["extract"].counts["extracted"]) == ([], len(BOOKS))
    assert library.rows(home, "SELECT id, last_seen FROM triples ORDER BY id") == before


def test_a_live_site_is_never_stamped_with_a_past_date(home, server):
    server.pages["/books/0"] = library.page(0, {"Price": "$9.99"})
    record = refresh(home, server, as_of="2020-01-01")
    [added] = library.rows(home, "SELECT first_seen FROM triples WHERE object = '$9.99'")
    assert added["first_seen"] >= record.started_at
