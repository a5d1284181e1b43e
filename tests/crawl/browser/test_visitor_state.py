"""What the browser carries from page to page, and what a page's workers may do."""

import json

import pytest

from tests.support.crawling import crawl_server, detail, links, needs_browser
from tests.support.web import Reply, WebServer, link_page

pytestmark = needs_browser

PATHS = [f"/p/{n}" for n in range(4)]
LOAD = 'fetch("/api" + location.pathname).then((reply) => reply.json()).then((html) => { app.innerHTML = html })'
MISCHIEF = 'fetch("/cart/add", {method: "POST"}); fetch("/private/notes");'


def shell(script=LOAD):
    return f'<!doctype html><title>Shop</title><div id="app"></div><script>{script}</script>'


def headings(result):
    return {path: result.texts(path)[0] for path in result.captured}


@pytest.mark.parametrize(
    "start",
    [
        'navigator.serviceWorker.register("/worker.js"); navigator.serviceWorker.ready',
        'new SharedWorker("/worker.js"); Promise.resolve()',
        'new Worker("/worker.js"); Promise.resolve()',
        """const rules = Object.assign(document.createElement("script"), {type: "speculationrules"});
        rules.text = '{"prefetch": [{"urls": ["/private/a"]}], "prerender": [{"urls": ["/private/b"]}]}';
        document.head.append(rules); Promise.resolve()""",
    ],
    ids=["service", "shared", "dedicated", "speculation"],
)
def test_no_worker_gets_round_the_crawls_rules(monkeypatch, start):
    monkeypatch.setenv("KEY", "key-0123456789")
    worker = f"""{MISCHIEF} oninstall = () => self.skipWaiting(); onactivate = () => clients.claim();
        onfetch = (event) => event.respondWith(fetch(event.request))"""
    page = shell(f"{start}.then(() => setTimeout(() => {{ {MISCHIEF} {LOAD} }}, 200))")
    pages = dict.fromkeys(PATHS, page) | {"/": link_page(PATHS), "/robots.txt": "User-agent: *\nDisallow: /private"}

    def data(request):
        return json.dumps(detail("Member" if request.headers["X-Key"] else "Guest"))

    with WebServer(pages | {"/worker.js": worker} | {f"/api{path}": data for path in PATHS}) as server:
        result = crawl_server(server, concurrency=1, headers={"X-Key": {"env": "KEY"}})
    assert headings(result) == dict.fromkeys(PATHS, "Member")
    assert [r.path for r in server.requests if r.method != "GET" or r.path.startswith("/private")] == []


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_pages_data_request_has_the_cookies_that_the_crawler_was_given(host):
    def data(request):
        return json.dumps(detail("Kettle")) if "door=open" in request.headers.get("Cookie", "") else Reply(status=403)

    start = Reply(link_page(PATHS), headers={"Set-Cookie": "door=open; HttpOnly"})
    with WebServer(dict.fromkeys(PATHS, shell()) | {"/": start} | {f"/api{p}": data for p in PATHS}) as server:
        result = crawl_server(server, host=host)
    assert headings(result) == dict.fromkeys(PATHS, "Kettle")


def test_the_message_after_a_refused_data_request_is_not_the_page():
    pages = {
        "/p/0": shell('fetch("/api").then(() => { app.innerHTML = "<h1>Seta þín er útrunnin</h1>" })'),
        "/p/1": shell(f'fetch("/api").then(() => {{ app.innerHTML = {json.dumps(detail("Whole"))} }})'),
    }
    with WebServer(pages | {"/": link_page(pages), "/api": Reply(status=403)}) as server:
        result = crawl_server(server)
    assert headings(result) == {"/p/1": "Whole"}
    assert "refused a request" in result.failed["/p/0"]


def test_what_one_pages_script_stores_does_not_change_the_next_page():
    shown = "localStorage.unit || sessionStorage.unit || document.cookie || 'pounds'"
    store = "localStorage.unit = sessionStorage.unit = document.cookie = 'unit=euros';"

    def page(before, after=""):
        return shell(f"{before} app.innerHTML = {json.dumps(detail('NAME', after))}.replaceAll('NAME', {shown})")

    with WebServer({"/": link_page(["/a", "/none"]), "/a": page(store, links("/b")), "/b": page("")}) as server:
        assert headings(crawl_server(server, concurrency=1))["/b"] == "pounds"


def test_a_plain_page_is_read_as_served_when_the_browser_does_not_finish():
    hang = "<script>for (;;);</script>"
    pages = {"/": link_page(["/short", "/frame"]) + hang, "/short": f"<h1>Whisk</h1><p>£12</p>{hang}"}
    with WebServer(pages | {"/frame": f'<div id="app"></div>{hang}'}) as server:
        result = crawl_server(server, timeout=3)
    assert (headings(result), set(result.failed)) == ({"/short": "Whisk"}, {"/frame"})
    assert "without its scripts" in result.finished.notices[0]
