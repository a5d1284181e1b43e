import asyncio
import gzip
import threading
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from os import utime

import pytest

from openceres.crawl.settings import CrawlSettings
from openceres.crawl.source import crawl
from openceres.errors import OpenCeresError
from openceres.page.document import MAX_PAGE_BYTES
from tests.support.crawling import Crawl, crawl_server, detail, links
from tests.support.web import Reply, WebServer, link_page, redirect


def sitemap(tag, entry, urls):
    return f"<{tag}>" + "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls) + f"</{tag}>"


def test_a_generated_listing_is_crawled_and_then_found_unchanged(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("a b.html", "sub/bare", "sub/größe.HTM", "logo.png"):
        (tmp_path / name).write_text(detail(name), encoding="utf-8")
        utime(tmp_path / name, (1e9, 1e9))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}"
        first = Crawl(base, base=base)
        second = Crawl(base, first.known, base=base)
        server.shutdown()
    assert set(first.captured) == second.unchanged == {"/a%20b.html", "/sub/bare", "/sub/gr%C3%B6%C3%9Fe.HTM"}
    assert set(first.skipped) == {"/", "/sub/", "/logo.png"}
    assert not second.captured


def test_sitemaps_are_read_through_indexes_and_double_compression_and_links_are_not_followed():
    with WebServer({"/a": detail("A", links("/linked")), "/b": detail("B"), "/c": detail("C")}) as server:
        twice = gzip.compress(gzip.compress(sitemap("urlset", "url", [server.url("/a")]).encode()))
        server.pages |= {
            "/all": sitemap(
                "sitemapindex", "sitemap", map(server.url, ["/1.xml.gz", "/2.xml", "/sitemap.txt", "/all"])
            ),
            "/1.xml.gz": Reply(twice, headers={"Content-Encoding": "gzip"}),
            "/2.xml": sitemap("urlset", "url", [server.url("/b"), "https://elsewhere.test/x"]),
            "/sitemap.txt": server.url("/c"),
        }
        result = crawl_server(server, "/all")
    assert set(result.captured) == {"/a", "/b", "/c"}
    assert "crawl.hosts" in result.skipped["https://elsewhere.test/x"]


def test_a_file_of_urls_gives_those_pages_alone(tmp_path):
    with WebServer({"/a": detail("A", links("/linked"))}) as one, WebServer({"/b": detail("B")}) as other:
        (tmp_path / "urls.txt").write_text(f"{one.url('/a')}\nnonsense\n{other.url('/b')}\n{one.url('/a#again')}")
        result = Crawl(tmp_path / "urls.txt")
    assert set(result.captured) == {one.url("/a"), other.url("/b")}
    assert set(result.skipped) == {"urls.txt, line 2"}
    assert one.paths() == ["/robots.txt", "/a"]


def test_patterns_and_depth_bound_the_crawl_and_robots_txt_adds_its_sitemap():
    pages = {f"/item/{n}": detail(f"Item {n}", links(f"/item/{n + 1}")) for n in range(1, 5)}
    pages |= {"/": detail("Home", links("/item/1", "/item/private", "/logout")), "/item/orphan": detail("Orphan")}
    with WebServer(pages) as server:
        server.pages["/robots.txt"] = f"Sitemap: {server.url('/map.xml')}"
        server.pages["/map.xml"] = sitemap("urlset", "url", [server.url("/item/orphan")])
        result = crawl_server(server, include=["/item/"], exclude=["private"], max_depth=2)
    assert set(result.captured) == {"/item/1", "/item/2", "/item/orphan"}
    assert set(result.skipped) == {"/", "/item/private", "/item/3", "/logout"}
    assert not {"/item/private", "/item/3", "/logout"} & set(server.paths())
    assert "max_depth" in result.finished.cut_short


def test_the_page_limit_holds_and_keeps_the_same_pages():
    pages = {f"/{n}": detail(f"Item {n}") for n in range(30)}
    with WebServer(pages | {"/": link_page(pages)}) as server:
        first = crawl_server(server, page_limit=5)
        assert len(server.requests) == 3 + 5
        server.pages["/"] = link_page(reversed(pages))
        second = crawl_server(server, known=first.known, max_pages=5)
    assert len(first.captured) == 5
    assert (second.unchanged, second.captured) == (set(first.captured), {})
    assert "limit of 5" in second.finished.cut_short


def test_endless_calendars_and_facets_end_and_do_not_grow_by_night():
    def endless(request):
        path, _, query = request.path.partition("?")
        if path == "/calendar/":
            month = int(query.removeprefix("month="))
            return f"<h1>Month {month}</h1><p>No events.</p>" + links(*(f"?month={month + n}" for n in (1, -1, 12)))
        if path == "/shop/":
            return f"<p>Filters {query}</p>" + links(*(f"?{query}&{colour}" for colour in ("red", "green", "blue")))
        return Reply(status=404)

    pages = {"/": link_page(["/calendar/?month=5", "/shop/?all", "/a"]), "/a": detail("A")}
    with WebServer(pages, fallback=endless, etags=False) as server:
        first = crawl_server(server, max_repeats=10)
        assert len(server.requests) < 100
        second = crawl_server(server, known=first.known, max_repeats=10)
    assert "/a" in first.captured
    assert any("endless" in reason for reason in first.skipped.values())
    assert set(second.captured) == set(first.captured)


def test_the_facets_of_a_table_end_but_its_pages_of_figures_and_their_rows_are_all_read():
    def figures(*numbers):
        return "".join(f"<p>{label}: {n}</p>" for n in numbers for label in ("Depth", "Flow", "Level", "Load", "Rate"))

    def table(request):
        path, _, query = request.path.partition("?")
        if path.startswith("/gauges/"):
            return figures(path.rpartition("/")[2])
        if path != "/gauges":
            return Reply(status=404)
        page = int(query.removeprefix("page=")) if query.removeprefix("page=").isdigit() else 1
        facets = (f"?{query}&{name}=1".replace("?&", "?") for name in "abcdefgh" if f"&{name}=" not in f"&{query}")
        return figures(page) + links(f"/gauges/{page}", f"?page={min(page + 1, 12)}", *facets)

    with WebServer({"/": link_page(["/gauges"])}, fallback=table, etags=False) as server:
        result = crawl_server(server, max_repeats=10)
    assert {f"/gauges/{n}" for n in range(1, 13)} <= set(result.captured)
    assert len(result.captured) < 250 and any("endless" in reason for reason in result.skipped.values())


def test_duplicates_merge_under_the_canonical_url():
    def canonical(path):
        return f'<link rel="canonical" href="{path}">'

    pages = {
        "/a": detail("A", head=canonical("/a")),
        "/print/a": detail("A (print)", head=canonical("/a")),
        "/b/": detail("B"),
        "/c": detail("C", head=canonical("/")),
        "/d": detail("D", head=canonical("/nowhere")),
        "/e": detail("E", head=canonical("https://elsewhere.test/e")),
        "/moved": redirect("/b/"),
        "/refresh": '<meta http-equiv=refresh content="0; url=/e">',
    }
    start = detail("Home", links("/print/a", "/a?utm_source=x", "/a?sort=up#top", *list(pages)[2:]))
    pages |= {"/": start, "/index.html": start, "/c": pages["/c"] + links("/index.html")}
    with WebServer(pages) as server:
        result = crawl_server(server, drop_parameters=["sort"])
    assert set(result.captured) == {"/", "/a", "/b/", "/c", "/d", "/e"}
    assert set(result.skipped) == {"/print/a", "/index.html", "/moved", "/refresh", "/nowhere"}
    assert server.paths().count("/a") == 1


def test_a_refresh_finds_new_pages_behind_unchanged_ones_and_rechecks_every_known_page():
    items = {
        f"/{name}": detail(name) for name in ("same", "changed", "unlinked", "deleted", "broken", "slow", "walled")
    }
    items |= {"/moved": detail("Moved"), "/soft": detail("Soft"), "/locked": detail("Locked")}
    with WebServer(items | {"/": detail("Home", links("/list")), "/list": link_page(items)}) as server:
        first = crawl_server(server)
        server.pages |= {
            "/list": link_page(["/same", "/new"]),
            "/new": detail("New"),
            "/changed": detail("Other"),
            "/deleted": Reply(status=410),
            "/broken": Reply(status=500),
            "/slow": Reply(delay=60),
            "/walled": "<title>Just a moment...</title>",
            "/moved": redirect("/target"),
            "/target": detail("Moved"),
            "/soft": "<h1>Page not found</h1>",
            "/locked": redirect("/login", 302),
            "/login": "<h1>Sign in</h1><input type=password>",
        }
        second = crawl_server(server, known=first.known, timeout=3, retries=0)
    assert second.unchanged == set(server.paths(304)) == {"/", "/same", "/unlinked"}
    assert set(second.captured) == {"/new", "/changed", "/target"}
    assert set(second.gone) == {"/deleted", "/soft"}
    assert second.moved == {"/moved": "/target"}
    assert set(second.failed) == {"/broken", "/slow", "/walled", "/locked"}
    assert not second.finished.exhaustive


def test_a_changed_setting_is_not_hidden_by_a_304():
    with WebServer({"/": detail("Home", links("/a")), "/a": detail("A")}) as server:
        first = crawl_server(server, follow_links=False)
        second = crawl_server(server, known=first.known)
    assert (set(first.captured), set(second.captured)) == ({"/"}, {"/", "/a"})


def test_a_soft_404_in_any_language_is_known_by_a_made_up_address():
    def missing(request):
        return f"<h1>Úps</h1><p>Síðan {request.path} er týnd.</p>"

    pages = {"/": link_page(["/a", "/old", "/note"]), "/a": detail("A"), "/note": "<h1>Úps</h1><p>Stutt síða.</p>"}
    with WebServer(pages, fallback=missing) as server:
        result = crawl_server(server)
    assert set(result.captured) == {"/a", "/note"}
    assert "soft 404" in result.skipped["/old"]


def test_odd_responses_cost_only_themselves():
    def gate(request):
        cookie = {"Location": "/gate", "Set-Cookie": "seen=1"}
        return detail("Gate") if request.headers["Cookie"] == "seen=1" else Reply(status=302, headers=cookie)

    pages = {
        "/bomb": Reply(gzip.compress(b" " * (MAX_PAGE_BYTES + 1), 1), headers={"Content-Encoding": "gzip"}),
        "/huge": Reply(headers={"Content-Length": str(2**40)}),
        "/cut": Reply(detail("Cut"), headers={"Content-Length": "9999", "Connection": "close"}),
        "/deep": "<div>" * 3000,
        "/empty": "",
        "/loop": redirect("/loop2"),
        "/loop2": redirect("/loop"),
        "/forbidden": Reply(status=403),
        "/pdf": Reply(b"%PDF", headers={"Content-Type": "application/pdf"}),
        "/gate": gate,
        "/koi": Reply(detail("Ёж").encode("koi8-r"), headers={"Content-Type": "text/html; charset=koi8-r"}),
    }
    with WebServer(pages | {"/": link_page([*pages, "http://[broken", "mailto:a@shop.test"])}) as server:
        result = crawl_server(server, retries=0)
    assert set(result.captured) == {"/gate", "/koi"}
    assert result.texts("/koi")[0] == "Ёж"
    assert set(result.failed) == {"/bomb", "/huge", "/cut", "/deep", "/empty", "/loop", "/loop2", "/forbidden"}
    assert result.failed["/bomb"] == result.failed["/huge"] == "larger than 32 MB"


def test_links_redirects_and_style_sheets_stay_off_other_loopback_servers():
    with WebServer(fallback="p {}") as other, WebServer() as server:
        sheets = "".join(f'<link rel=stylesheet href="{href}">' for href in ("/a.css", "/out.css", other.url("/b.css")))
        server.pages = {
            "/": detail("Home", links(other.url("/link"), "/out", "/file", "/twin"), sheets),
            "/twin": detail("Twin", head=sheets),
            "/robots.txt": redirect(other.url("/robots.txt")),
            "/out": redirect(other.url("/redirect")),
            "/out.css": redirect(other.url("/c.css")),
            "/file": redirect("file:///etc/hosts"),
            "/a.css": "@import url(inner.css); h1 {}",
            "/inner.css": "dl {}",
        }
        result = crawl_server(server)
        assert other.requests == []
        assert set(result.skipped) == {"/out", "/file"}
        assert [page.style_sheets for page in result.captured.values()] == [(("/a.css", b"dl {} h1 {}"),)] * 2
        assert server.paths().count("/a.css") == 1

        allowed = crawl_server(server, allow_hosts=[f"127.0.0.1:{other.port}"])
    assert len(allowed.captured["/"].style_sheets) == 3
    assert set(other.paths()) == {"/robots.txt", "/b.css", "/c.css"}


def test_the_start_cannot_redirect_to_another_loopback_server():
    with WebServer() as other, WebServer({"/": redirect(other.url())}) as server:
        result = crawl_server(server)
    assert (other.requests, result.captured) == ([], {})
    assert any("allow_hosts" in reason for reason in result.skipped.values())


def test_a_site_that_does_not_answer_is_an_error_that_can_be_retried():
    with WebServer() as server:
        pass
    with pytest.raises(OpenCeresError, match=r"could not be reached.*connection refused") as error:
        crawl_server(server, retries=0)
    assert error.type is OpenCeresError


def test_closing_the_events_ends_a_crawl_that_waits_for_an_answer():
    pages = {"/": detail("Home", links("/slow")), "/slow": Reply(delay=600)}
    with WebServer(pages) as server, closing(crawl(server.url(), CrawlSettings(timeout=600), {})) as events:
        assert next(events).name == server.url()
    assert "crawl" not in [thread.name for thread in threading.enumerate()]


def test_a_crawl_can_be_started_from_a_running_event_loop():
    async def as_in_a_notebook():
        with WebServer({"/": detail("A")}) as server:
            return crawl_server(server)

    assert set(asyncio.run(as_in_a_notebook()).captured) == {"/"}


def test_a_query_is_sent_in_the_encoding_of_the_page_that_links_to_it():
    page = link_page(["/весы?name=чай&x=%FF", "/rare?name=&#9731;", "/moved"]).encode("cp1251")
    wanted = ["/%D0%B2%D0%B5%D1%81%D1%8B?name=%F7%E0%E9&x=%FF", "/rare?name=%26%239731%3B", "/to?name=%F7"]
    pages = {"/": Reply(page, headers={"Content-Type": "text/html; charset=windows-1251"})}
    with WebServer(pages | {"/moved": redirect("/to?name=\xf7")} | {path: detail(path) for path in wanted}) as server:
        assert set(crawl_server(server).captured) == set(wanted)


def test_a_sitemap_on_another_host_is_read_or_reported():
    with WebServer() as cdn, WebServer({"/": link_page(["/a", "/"]), "/a": detail("A"), "/b": detail("B")}) as server:
        server.pages["/robots.txt"] = f"Sitemap: {cdn.url('/maps')}\nSitemap: {cdn.url('/page')}"
        cdn.pages = {
            "/maps": sitemap("sitemapindex", "sitemap", [cdn.url("/1.xml")]),
            "/1.xml": sitemap("urlset", "url", [server.url("/b"), cdn.url("/foreign")]),
            "/page": detail("Not a sitemap"),
        }
        refused = crawl_server(server)
        assert cdn.requests == []
        read = crawl_server(server, allow_hosts=[f"127.0.0.1:{cdn.port}"])
    assert "allow_hosts" in refused.skipped[cdn.url("/maps")]
    assert (set(read.captured), read.failed) == ({"/a", "/b"}, {cdn.url("/page"): "not a sitemap"})
    assert "/foreign" not in cdn.paths()


@pytest.mark.parametrize("is_there", [True, False])
def test_the_usual_sitemap_is_tried_and_not_missed(is_there):
    with WebServer({"/": detail("Home"), "/orphan": detail("Orphan")}) as server:
        server.pages["/sitemap.xml"] = sitemap("urlset", "url", [server.url("/orphan")]) if is_there else detail("Oops")
        result = crawl_server(server)
    assert (set(result.captured), result.failed, result.skipped) == ({"/", "/orphan"} if is_there else {"/"}, {}, {})


def test_a_linked_feed_without_entries_is_no_failure():
    feed = Reply(
        '<?xml version="1.0"?><rss version="2.0"><channel></channel></rss>', headers={"Content-Type": "text/xml"}
    )
    with WebServer({"/": detail("Home", links("/blog/news/")), "/blog/news/": feed}) as server:
        assert crawl_server(server).failed == {}
        assert "/blog/news/" in server.paths()
