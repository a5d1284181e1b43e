"""Crawls that stop at a deadline, and those that go on from there."""

import time

import pytest

from openceres.crawl.http import pace
from openceres.crawl.http.job import Job
from tests.support.crawling import Crawl, crawl_server, detail, links
from tests.support.web import Reply, WebServer, link_page


@pytest.fixture
def night(monkeypatch):
    """Crawls with time for so many requests, on a clock that only requests move."""

    def crawl(server, requests, source=None, last=None):
        server.requests.clear()
        waited = pace.Pace._seconds_to_wait

        def wait(self):
            if len(server.requests) >= requests:
                raise pace.OutOfTimeError
            return waited(self)

        with monkeypatch.context() as patch:
            patch.setattr(pace.Pace, "_seconds_to_wait", wait)
            patch.setattr(Job, "is_out_of_time", lambda _: len(server.requests) >= requests)
            known, pending = (last.known, last.finished.pending) if last else ({}, {})
            result = Crawl(source or server.url(), known, base=server.url(""), concurrency=1, pending=pending)
        for path in (*result.captured, *result.unchanged):
            result.known[server.url(path)] = result.known.pop(server.url(path))
        return result

    return crawl


@pytest.mark.parametrize("kind", ["links", "sitemap", "list"])
def test_a_site_too_large_for_one_night_is_read_whole_and_then_refreshed_whole(night, tmp_path, kind):
    items = {f"/item/{n}": detail(f"Item {n}") for n in range(60)}
    indexes = {f"/page/{n}": link_page([*list(items)[n * 5 : n * 5 + 5], f"/page/{n + 1}"]) for n in range(12)}
    with WebServer(items | indexes | {"/": link_page(["/page/0", "/page/1"])}) as server:
        server.pages["/sitemap.txt"] = "\n".join(map(server.url, items))
        (tmp_path / "urls.txt").write_text(server.pages["/sitemap.txt"])
        source = {"sitemap": server.url("/sitemap.txt"), "list": tmp_path / "urls.txt"}.get(kind)
        last, captured, refreshed = None, set(), set()
        while captured != set(items):
            last = night(server, 27, source, last)
            assert "time was up" in last.finished.cut_short
            assert (last.gone, last.failed, last.out_of_scope) == ({}, {}, {})
            assert set(last.captured) - captured, "a night brought no progress"
            captured |= set(last.captured)
        for _ in range(4):
            last = night(server, 27, source, last)
            refreshed |= last.unchanged
    assert refreshed == set(items)


def test_known_pages_are_asked_for_in_the_order_given():
    items = {f"/{n}": detail(f"Item {n}") for n in range(40)}
    with WebServer(items | {"/": link_page(items)}) as server:
        stalest_first = dict(sorted(crawl_server(server).known.items(), reverse=True))
        result = crawl_server(server, known=stalest_first, max_pages=5)
    assert set(map(server.url, result.unchanged)) == set(list(stalest_first)[:5])


def test_no_pause_is_sat_out_beyond_the_deadline():
    pages = {f"/{n}": Reply(status=429, headers={"Retry-After": "500"}) for n in range(4)}
    with WebServer(pages | {"/": detail("Home", links(*pages))}) as server:
        result = crawl_server(server, concurrency=1, deadline=time.monotonic() + 300)
    assert (set(result.captured), result.failed, len(server.paths(429))) == ({"/"}, {}, 1)
    assert result.finished.pending == dict.fromkeys(map(server.url, pages), 1)


def test_a_retry_fetches_only_what_the_first_attempt_had_not_read():
    pages = {"/": detail("Home", links("/1"))} | {f"/{n}": detail(f"Item {n}", links(f"/{n + 1}")) for n in range(1, 6)}
    with WebServer(pages) as server:
        attempt = crawl_server(server, max_pages=3)
        server.requests.clear()
        retry = crawl_server(server, already_read=attempt.known, max_pages=5)
    assert (set(attempt.captured), set(retry.captured)) == ({"/", "/1", "/2"}, {"/3", "/4"})
    assert server.paths() == ["/robots.txt", "/sitemap.xml", "/3", "/4"]
