"""A crawl that does not fit in one task, and one whose task is tried again."""

import time
from types import SimpleNamespace

import pytest

from openceres.pipeline import steps
from openceres.site.file import add_site, load_site, make_site
from openceres.store.runs import STAGES
from tests.support import library
from tests.support.web import WebServer, link_page

pytestmark = pytest.mark.slow

BOOKS = range(24)
PATHS = [f"/books/{n}" for n in BOOKS]
SETTINGS = {"method": "colon", "render": False, "crawl": {"concurrency": 1}}


def site():
    return {"/": link_page(PATHS), **{path: library.page(n) for n, path in enumerate(PATHS)}}


def books_asked_for(server):
    asked = [path for path in server.paths() if path in PATHS]
    server.requests.clear()
    return asked


def test_each_run_stops_in_time_publishes_and_leaves_the_rest_to_the_next(home, monkeypatch):
    with WebServer(site()) as server:
        # Each book takes a minute of the task's twelve, on a clock that only the server moves.
        clock = SimpleNamespace(monotonic=lambda: time.monotonic() + 60 * sum(path in PATHS for path in server.paths()))
        for module in ("job", "pace"):
            monkeypatch.setattr(f"openceres.crawl.http.{module}.time", clock)
        nights = []
        for _ in range(5):
            library.run(home, server.url(), time_limit_minutes=12, **SETTINGS)
            nights.append(books_asked_for(server))
            read = {PATHS.index(path) for night in nights for path in night}
            assert library.current_facts(home) == library.expected_facts(read)
    assert all(0 < len(night) <= 12 for night in nights)
    assert read == set(BOOKS)
    last_read = {path: number for number, night in enumerate(nights[:-1]) for path in night}
    assert max(map(last_read.get, nights[-1])) <= min(last_read[path] for path in set(PATHS) - set(nights[-1]))


def interrupt(home, after):
    run = steps.begin(home, load_site(home, "books"), "night", None)

    def progress(done, total):
        if done == after:
            raise SystemExit

    run.progress = progress
    with pytest.raises(SystemExit):
        steps.execute(run, "crawl")


def test_a_retry_fetches_only_what_the_attempts_before_did_not_store(home):
    with WebServer(site()) as server:
        add_site(home, make_site("books", {"source": server.url(), **SETTINGS}))
        interrupt(home, after=5)
        interrupt(home, after=10)
        server.requests.clear()
        for stage in STAGES:
            steps.run_stage(home, "books", "night", stage)
        assert len(books_asked_for(server)) == len(BOOKS) - 10
        assert library.current_facts(home) == library.expected_facts(BOOKS)
        steps.run_stage(home, "books", "night", "crawl")
        assert len(books_asked_for(server)) == len(BOOKS)


def test_a_retry_starts_again_when_the_site_file_has_changed(home):
    with WebServer(site()) as server:
        path = add_site(home, make_site("books", {"source": server.url(), **SETTINGS}))
        interrupt(home, after=10)
        path.write_text(path.read_text().replace("crawl:", "crawl:\n  exclude: ['/1$']"))
        server.requests.clear()
        assert steps.run_stage(home, "books", "night", "crawl").counts["pages"] == len(BOOKS) - 1
        assert len(books_asked_for(server)) == len(BOOKS) - 1
