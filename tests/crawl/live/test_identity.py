"""Known pages that move, merge or leave the site."""

import json
from dataclasses import replace

import pytest

from openceres.crawl.events import Validators
from openceres.crawl.live.notes import Notes
from openceres.crawl.live.source_changes import moves_within_list
from openceres.crawl.settings import CrawlSettings
from tests.support.crawling import Crawl, crawl_server, detail
from tests.support.web import Reply, WebServer, link_page, redirect

ITEMS = {f"/{name}": detail(name) for name in "abcd"}


def as_first_released(known):
    """Notes had seven fields then."""
    return {url: replace(given, notes=json.dumps(json.loads(given.notes)[:8])) for url, given in known.items()}


def test_a_page_has_moved_only_if_it_alone_became_a_new_page():
    pages = {f"/{name}": detail(name) for name in ("a", "b", "c", "d", "e", "f", "g", "twin", "other")}
    with WebServer(pages | {"/": link_page(pages)}) as server:
        first = crawl_server(server)
        server.pages |= {f"/new/{name}": detail(name) for name in ("a", "b", "c", "twin", "range")}
        server.pages |= {
            "/a": redirect("/new/a", 308),
            "/b": '<meta http-equiv=refresh content="0; url=/new/b">',
            "/c": detail("c", head='<link rel=canonical href="/new/c">'),
            "/d": redirect("/new/range"),
            "/e": redirect("/new/range"),
            "/f": redirect("/g"),
            "/other": redirect("/new/twin"),
            "/twin": redirect("/new/twin"),
        }
        second = crawl_server(server, known=first.known)
    assert second.moved == {f"/{name}": f"/new/{name}" for name in ("a", "b", "c", "twin")}
    assert set(second.gone) == {"/d", "/e", "/f", "/other"}


@pytest.mark.parametrize("stored", [dict, as_first_released])
@pytest.mark.parametrize("listed", [False, True])
def test_pages_follow_the_source_to_a_new_host(tmp_path, listed, stored):
    def source(server):
        (tmp_path / "urls.txt").write_text("\n".join(map(server.url, ITEMS)))
        return tmp_path / "urls.txt" if listed else server.url()

    there = ITEMS | {"/": link_page(["/a"]), "/c": Reply(status=404), "/d": Reply(status=500)}
    with WebServer(ITEMS | {"/": link_page(ITEMS)}) as old, WebServer(there) as new:
        known = stored(Crawl(source(old)).known)
        old.requests.clear()
        result = Crawl(source(new), known, retries=0)
    assert result.moved == {old.url(path): new.url(path) for path in ("/a", "/b")}
    assert (set(result.gone), old.url("/d") in result.failed) == ({old.url("/c")}, True)
    assert (result.out_of_scope, old.requests) == ({}, [])


def test_pages_follow_the_source_to_another_spelling_of_its_host():
    with WebServer(ITEMS | {"/": detail("Home", link_page(ITEMS))}) as server:
        first = crawl_server(server)
        on_https = {
            url.replace("http:", "https:"): replace(Notes.of(given), entry="https" + server.url()[4:]).with_validators(
                {}
            )
            for url, given in first.known.items()
        }
        result = Crawl(server.url(), on_https)
    assert result.moved == dict(zip(on_https, first.known, strict=True))
    listed = ["https://shop.test/a", "https://shop.test/b"]
    known = dict.fromkeys(["http://www.shop.test/a", "https://shop.test/b"], Validators())
    assert moves_within_list(known, listed, CrawlSettings()) == {"http://www.shop.test/a": "https://shop.test/a"}


def test_excluded_pages_and_dropped_hosts_are_out_of_scope():
    with WebServer({"/x": detail("X")}) as blog, WebServer(ITEMS) as server:
        server.pages["/"] = link_page([*ITEMS, blog.url("/x")])
        first = crawl_server(server, hosts=[f"127.0.0.1:{blog.port}"])
        second = crawl_server(server, known=first.known, exclude=["/a$"], include=["/[abcx]$"])
    assert (set(second.out_of_scope), second.gone) == ({"/a", "/d", blog.url("/x")}, {})
    assert (server.paths().count("/a"), blog.paths().count("/x")) == (1, 1)


def test_a_url_taken_off_the_list_is_not_fetched_and_what_the_rest_lead_to_stays(tmp_path):
    with WebServer(ITEMS | {"/short": redirect("/b")}) as server:

        def crawl_list(paths, known=None):
            (tmp_path / "urls.txt").write_text("\n".join(map(server.url, paths)))
            server.requests.clear()
            return Crawl(tmp_path / "urls.txt", known, base=server.url(""), retries=0)

        server.pages["/sitemap.xml"] = f"<urlset><url><loc>{server.url('/c')}</loc></url></urlset>"
        first = crawl_list(["/a", "/short", "/sitemap.xml", "/d"])
        server.pages |= dict.fromkeys(["/short", "/sitemap.xml"], Reply(status=500))
        second = crawl_list(["/short", "/sitemap.xml", "/d"], first.known)
        assert (set(second.out_of_scope), second.unchanged) == ({"/a"}, {"/b", "/c", "/d"})
        assert "/a" not in server.paths()
        assert set(crawl_list(["/d"], second.known).out_of_scope) == {"/b", "/c"}
        assert server.paths() == ["/robots.txt", "/d"]


@pytest.mark.parametrize(
    "later", ["/range?page=2", "/range/seite/2", "/range?n=24", "/range-2.html", "/range?after=Zm9v"]
)
def test_a_later_page_of_a_list_is_no_duplicate_of_the_first(later):
    head = '<link rel=canonical href="/range">'
    pager = f'<a href="/range">1</a> <a href="{later}">2</a> <a href="/range?sort=name">By name</a>'
    bodies = {"/range": "<p>Kettle £4", later: "<p>Whisk £7", "/range?sort=name": "<p>Grater £2"}
    with WebServer({path: detail("Range", body + pager, head) for path, body in bodies.items()}) as server:
        assert set(crawl_server(server, "/range").captured) == {"/range", later}
