import json
import shlex
import threading
from concurrent.futures import Future
from contextlib import closing

import pytest

from openceres.crawl.browser import tab
from openceres.crawl.browser.script_gain import scripts_add_facts
from openceres.crawl.http.addresses import AddressPolicy
from openceres.crawl.http.credentials import Credentials
from openceres.crawl.http.job import Job
from openceres.crawl.http.reply import Reply as Fetched
from openceres.crawl.settings import CrawlSettings
from openceres.page.browser import find_browser
from openceres.page.document import parse_page
from tests.support.crawling import crawl_server, detail, links, needs_browser
from tests.support.web import Reply, WebServer, link_page

SHELL = '<!doctype html><title>Shop</title><div id="app"></div><script src="/app.js"></script>'
APP = """fetch("/api" + location.pathname).then((reply) => reply.json()).then((html) => { app.innerHTML = html })"""


@pytest.fixture
def counted_browser(tmp_path):
    """The real browser, behind a script that notes each start."""
    script, log = tmp_path / "browser", tmp_path / "starts"
    log.touch()
    script.write_text(f'#!/bin/sh\necho >> {shlex.quote(str(log))}\nexec {shlex.quote(find_browser()[0])} "$@"\n')
    script.chmod(0o755)
    return str(script), lambda: len(log.read_text())


@needs_browser
def test_a_single_page_application_is_noticed_crawled_and_refreshed():
    api = {"/": link_page(["/a", "/b", "/c"]), "/a": detail("Größe"), "/b": detail("B"), "/c": detail("C")}
    pages = dict.fromkeys(api, SHELL) | {f"/api{path}": json.dumps(html) for path, html in api.items()}
    with WebServer(pages | {"/app.js": APP}) as server:
        first = crawl_server(server)
        assert server.paths().count("/a") == 1
        server.pages |= {"/api/b": json.dumps(detail("New")), "/api/c": Reply(status=500)}
        second = crawl_server(server, known=first.known)
    assert {path: first.texts(path)[0] for path in first.captured} == {"/a": "Größe", "/b": "B", "/c": "C"}
    assert second.failed == {"/c": "a request for the page's data failed"}
    assert {path: second.texts(path)[0] for path in second.captured} == {"/a": "Größe", "/b": "New"}


@needs_browser
def test_late_lazy_shadowed_and_gated_values_are_all_stored():
    pages = {
        "/late": "<p>Price: <b id=x></b><script>setTimeout(() => x.append('9 €'), 1200); alert('hi')</script>",
        "/lazy": """<div style="height: 4000px"></div><p>Price: <b id=x></b></p><div style="height: 4000px"></div>
            <script>new IntersectionObserver((e) => e[0].isIntersecting && (x.textContent = '9 €'))
            .observe(x)</script>""",
        "/shadow": """<x-card id=x><i slot=value>9 €</i><i>unslotted</i></x-card><script>
            x.attachShadow({mode: 'open'}).innerHTML = '<p>Price: <slot name=value>none</slot></p>'</script>""",
        "/declared": "<x-card><template shadowrootmode=open><p>Price: <b>9 €</b></template></x-card>",
        "/consent": """<main id=x></main><div style="position: fixed; inset: 0"><p>We use cookies.</p>
            <button>Reject</button>
            <button onclick="x.innerHTML = '<p>Price: <b>9 €</b>'">Accept all</button></div><script>0</script>""",
        "/clock": """<p>Price: <b id=x></b><script>x.append('9 €'); setInterval(() => document.title = Date.now(), 50);
            (function tick() { setTimeout(tick, 100) })()</script>""",
    }
    with WebServer(pages | {"/": link_page(pages)}) as server:
        result = crawl_server(server)
    assert {path: result.texts(path) for path in result.captured} == dict.fromkeys(pages, ["Price:", "9 €"])  # noqa: RUF024


@needs_browser
def test_a_site_whose_scripts_add_no_facts_is_stored_as_served_and_starts_no_browser_again(counted_browser):
    browser, starts = counted_browser
    pages = {f"/{n}": detail(f"Größe {n}", "<script>document.title += '!'</script>") for n in range(4)}
    with WebServer(pages | {"/": link_page(pages)}, etags=False) as server:
        first = crawl_server(server, browser=browser)
        assert starts() == 1
        server.pages |= {"/": link_page([*pages, "/new"]), "/new": pages["/0"], "/1": pages["/2"]}
        second = crawl_server(server, known=first.known, browser=browser)
    assert {path: page.body.decode() for path, page in first.captured.items()} == pages
    assert (len(second.captured), starts()) == (5, 1)


@needs_browser
def test_a_kind_of_page_that_one_crawl_had_no_trial_left_for_is_tried_by_the_next(monkeypatch):
    monkeypatch.setattr("openceres.crawl.live.reader._TRIALS_PER_CRAWL", 1)
    script = "<dl id=more></dl><script>more.innerHTML = '<dt>Stock<dd>4<dt>Depth<dd>9 cm'</script>"
    pages = {f"/{kind}/1": detail(kind, script) for kind in ("lamps", "rugs")}
    with WebServer(pages | {"/": link_page(pages)}) as server:
        first = crawl_server(server)
        second = crawl_server(server, known=first.known)
    assert sum("9 cm" in first.texts(path) for path in pages) == 1
    assert all("9 cm" in second.texts(path) for path in pages)


@needs_browser
@pytest.mark.parametrize("concurrency", [1, 2])
def test_as_many_pages_are_rendered_at_once_as_the_host_may_be_asked_for(concurrency, counted_browser):
    browser, starts = counted_browser
    together = threading.Barrier(concurrency, timeout=25)

    def data(request):
        together.wait()
        return json.dumps(detail(request.path))

    pages = {f"/{n}": SHELL for n in range(4)}
    with WebServer(pages | {"/": link_page(pages), "/app.js": APP} | {f"/api{p}": data for p in pages}) as server:
        result = crawl_server(server, javascript="always", concurrency=concurrency, timeout=60, browser=browser)
    assert {path: result.texts(path)[0] for path in result.captured} == {path: f"/api{path}" for path in pages}
    assert starts() == concurrency


@needs_browser
def test_a_hung_tab_costs_one_page(counted_browser):
    browser, starts = counted_browser
    pages = {"/hung": detail("Hung", "<script>for (;;);</script>"), "/b": Reply(detail("B"), delay=0.5)}
    with WebServer(pages | {"/": link_page(pages)}) as server:
        result = crawl_server(server, javascript="always", timeout=6, browser=browser)
    assert (set(result.captured), result.failed) == ({"/b"}, {"/hung": "the browser did not finish in time"})
    assert starts() == 2


@needs_browser
def test_the_browser_obeys_the_address_policy_and_keeps_secrets_on_the_site(monkeypatch):
    monkeypatch.setenv("KEY", "key-0123456789")
    monkeypatch.setenv("COOKIES", "session=cookie-0123456789")
    with WebServer() as other, WebServer({"/lib.js": "0"}) as cdn, WebServer() as server:
        url = other.url("/leak")
        scripts = f"""<script src={cdn.url("/lib.js")}></script><script src={url}></script><script src=/bounce></script>
            <iframe src={url}></iframe><link rel=prefetch href={url}><form id=f action={url} method=post></form><script>
            fetch("/api"); fetch("{url}"); navigator.sendBeacon("{url}"); new WebSocket("ws{url[4:]}");
            new Worker(URL.createObjectURL(new Blob(['fetch("{url}")']))); setTimeout(() => f.submit(), 300)</script>"""
        server.pages |= {"/": detail("A", scripts), "/bounce": Reply(status=302, headers={"Location": url})}
        secrets = {"headers": {"X-Key": {"env": "KEY"}}, "cookies": {"env": "COOKIES"}}
        result = crawl_server(server, javascript="always", allow_hosts=[f"127.0.0.1:{cdn.port}"], **secrets)
    assert set(result.captured) == {"/"}
    assert other.requests == []
    assert {request.path: request.headers["X-Key"] for request in cdn.requests} == {
        "/robots.txt": None,
        "/lib.js": None,
    }
    api = next(request.headers for request in server.requests if request.path == "/api")
    assert (api["X-Key"], api["Cookie"]) == ("key-0123456789", "session=cookie-0123456789")
    assert "OpenCeres" in api["User-Agent"]


@needs_browser
def test_the_tab_waits_for_a_selector_and_its_browser_is_recycled(counted_browser, monkeypatch):
    browser, starts = counted_browser
    monkeypatch.setattr(tab, "PAGES_PER_BROWSER", 1)
    # Too long a chain of timers to be waited for unasked.
    page = b"""<p>Price:</p><script>(function wait(n) {
        n ? setTimeout(wait, 100, n - 1) : document.body.append(document.createElement("data")) })(8)</script>"""
    allowed = Future()
    allowed.set_result(True)
    with WebServer() as server:
        job = Job([server.url()], False, CrawlSettings(wait_for="data"), Credentials(), {}, 2, browser)
        with closing(tab.Tab(job, AddressPolicy(job.starts, []), lambda _: allowed)) as runner:
            bodies = [runner.render(Fetched(server.url(path), 200, {}, page), []).body for path in ("/a", "/b")]
    assert ([b"<data>" in body for body in bodies], starts()) == ([True, True], 2)


@needs_browser
def test_routes_in_the_fragment_are_pages():
    views = {"": links("#/a", "#/b"), "#/a": detail("A"), "#/b": detail("B")}
    with WebServer({"/": SHELL, "/app.js": f"app.innerHTML = {json.dumps(views)}[location.hash]"}) as server:
        result = crawl_server(server)
    assert {path: result.texts(path)[0] for path in result.captured} == {"/#/a": "A", "/#/b": "B"}


def test_without_a_browser_only_the_pages_that_need_one_fail(tmp_path):
    with WebServer({"/": detail("Home", links("/app") + "<script>0</script>"), "/app": SHELL}) as server:
        result = crawl_server(server, browser=str(tmp_path / "none"))
    assert set(result.captured) == {"/"}
    assert "needs JavaScript" in result.failed["/app"] and "apt-get install" in result.failed["/app"]


@pytest.mark.parametrize(
    ("before", "after", "gains"),
    [
        ("<dl><dt>Price<dd></dl>", "<dl><dt>Price<dd>9</dl>", True),
        ("<p>Loading…</p>", "<p>In stock</p>", True),
        ("<p>{{ stock }}</p>", "<p>3</p>", True),
        ("", '<nav><a href="/page/1">1</a> <a href="/page/2">2</a></nav>', True),
        ("", "<p>Share this page with a friend</p>", False),
        ("", f"<nav>{'<p>Menu entry</p>' * 50}</nav>", False),
    ],
)
def test_only_facts_count_as_a_gain(before, after, gains):
    story = f"<p>{'A long description. ' * 20}</p>"
    assert scripts_add_facts(*(parse_page((story + part).encode()) for part in (before, after))) is gains
