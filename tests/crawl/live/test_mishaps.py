"""A mishap that will pass retires nothing, and what is really gone still does."""

import itertools

import pytest

from openceres.crawl.http import pace
from openceres.errors import OpenCeresError
from tests.support.crawling import Crawl, crawl_server, detail, links
from tests.support.web import Reply, WebServer, link_page, redirect

NAMES = ["Kettle", "Toaster", "Whisk", "Scale", "Grinder", "Blender", "Sieve", "Ladle", "Grater", "Peeler"]
QUEUE = "<title>Shop</title><h1>Þú ert í biðröð</h1><p>Bíddu aðeins.</p>"


@pytest.fixture
def shop():
    """A server, and a function that crawls it as on the second night."""
    pages = {f"/p/{n}": detail(name) for n, name in enumerate(NAMES)}
    with WebServer(pages | {"/": link_page(pages)}) as server:
        known = crawl_server(server).known
        server.requests.clear()
        yield server, lambda **options: crawl_server(server, known=known, **options)


@pytest.mark.parametrize(
    "away",
    [
        lambda path: redirect(f"/queue?back={path}", 302),
        lambda _: redirect("/queue", 307),
        lambda _: redirect("/", 303),
        lambda _: redirect("/p/9", 302),
        lambda _: '<meta http-equiv=refresh content="3; url=/queue">',
    ],
)
def test_a_temporary_redirect_keeps_the_page_and_stores_no_waiting_room(shop, away):
    server, recrawl = shop
    server.fallback = QUEUE
    server.pages["/p/0"] = away("/p/0")
    result = recrawl()
    assert (set(result.failed), result.gone, result.moved, result.captured) == ({"/p/0"}, {}, {}, {})


def test_a_temporary_redirect_may_still_show_the_page_or_its_end(shop):
    server, recrawl = shop
    set_cookie = Reply(status=302, headers={"Location": "/p/2", "Set-Cookie": "seen=1"})
    server.pages |= {
        "/p/0": redirect("/en/0", 302),
        "/en/0": detail(NAMES[0], "<p>Now on sale</p>"),
        "/p/1": redirect("/404", 302),
        "/p/2": lambda request: detail(NAMES[2], "<p>New") if request.headers["Cookie"] else redirect("/door", 302),
        "/door": set_cookie,
    }
    result = recrawl()
    assert (result.moved, set(result.gone), result.failed) == ({"/p/0": "/en/0"}, {"/p/1"}, {})
    assert set(result.captured) == {"/en/0", "/p/2"}


def test_the_start_does_not_take_the_crawl_to_a_waiting_room_on_another_host(shop):
    server, recrawl = shop
    with WebServer(fallback=QUEUE) as queue:
        server.pages["/"] = redirect(queue.url(), 302)
        result = recrawl(allow_hosts=[f"127.0.0.1:{queue.port}"])
    assert (len(result.unchanged), result.captured, queue.requests) == (10, {}, [])


@pytest.mark.parametrize(
    "stand_in",
    [
        lambda _: "<h1>Hægðu á þér</h1><p>Reyndu aftur síðar.</p>",
        lambda request: f"<h1>Hægðu á þér</h1><p>{request.path} kemur aftur.<p>Tilvísun {hash(request.path):x}a7",
        lambda _: "<h1>Hægðu á þér</h1>" + links("/", "/p/5", "/p/6"),
        lambda _: detail("Hægðu á þér", head='<link rel=canonical href="/p/5">'),
    ],
)
def test_known_pages_that_suddenly_say_the_same_have_failed(shop, stand_in):
    server, recrawl = shop
    server.pages |= {"/p/0": stand_in, "/p/1": stand_in, "/p/2": detail("Renamed")}
    result = recrawl()
    assert (set(result.failed), set(result.captured), result.gone) == ({"/p/0", "/p/1"}, {"/p/2"}, {})


def test_a_redesign_is_no_mishap_even_where_pages_differ_only_in_numbers():
    def pages(layout):
        return {f"/{n}": layout.format(n) for n in range(3)} | {"/": link_page(["/0", "/1", "/2"])}

    with WebServer(pages("<title>Old</title><h1>Lot</h1><p>Number: {}")) as server:
        first = crawl_server(server)
        server.pages = pages("<title>New</title><h1>Our lot</h1><p>No.: {}")
        assert len(crawl_server(server, known=first.known).captured) == 3


@pytest.mark.parametrize("overrun", ["always", "at times", "never"])
def test_a_soft_404_is_told_from_a_site_that_is_overrun(shop, overrun):
    server, recrawl = shop
    text, answers = "<h1>Úps</h1><p>Ekkert hér.</p>", itertools.count()
    server.fallback = (lambda _: Reply(status=404) if next(answers) else text) if overrun == "at times" else text
    affected = [f"/p/{n}" for n in range(10 if overrun == "always" else 2)]
    server.pages |= dict.fromkeys(affected, text) | {"/robots.txt": ""}
    result = recrawl()
    assert (sorted(result.gone), sorted(result.failed)) == ((affected, []) if overrun == "never" else ([], affected))


@pytest.mark.parametrize("asked", [{"Retry-After": "1"}, {}])
def test_a_host_that_refuses_every_request_is_left(tmp_path, monkeypatch, asked):
    monkeypatch.setattr(pace, "retry_after", lambda header: 0.01 if header else 0)
    monkeypatch.setattr(pace, "FIRST_BACK_OFF_SECONDS", 0.01)
    with WebServer({"/robots.txt": ""}, fallback=Reply(status=429, headers=asked)) as server:
        (tmp_path / "urls.txt").write_text("\n".join(server.url(f"/{n}") for n in range(100)))
        with pytest.raises(OpenCeresError, match="refuses every request"):
            Crawl(tmp_path / "urls.txt", concurrency=2)
    assert len(server.paths(429)) < 20


def test_stale_pages_that_are_always_refused_do_not_keep_the_rest_from_being_read(tmp_path, monkeypatch):
    monkeypatch.setattr(pace, "FIRST_BACK_OFF_SECONDS", 0.001)
    with WebServer({f"/{n}": detail(name) for n, name in enumerate(NAMES)}) as server:
        (tmp_path / "urls.txt").write_text("\n".join(map(server.url, server.pages)))
        known = Crawl(tmp_path / "urls.txt", concurrency=1).known
        server.pages |= {url.removeprefix(server.url("")): Reply(status=429) for url in list(known)[:8]}
        result = Crawl(tmp_path / "urls.txt", known, concurrency=1, retries=0)
    assert (len(result.failed), len(result.unchanged)) == (8, 2)


@pytest.mark.parametrize(("target", "is_gone"), [("/", True), ("/p/9", True), ("/?from=0", True), ("/queue", False)])
def test_a_page_that_redirects_to_another_of_the_site_and_has_lost_its_links_is_gone(shop, target, is_gone):
    server, recrawl = shop
    index = link_page([f"/p/{n}" for n in range(1, 10)])
    server.pages |= {"/p/0": redirect(target, 302), "/": index, "/?from=0": index, "/queue": QUEUE + links("/")}
    server.pages["/p/9"] += links("/")
    result = recrawl()
    assert (set(result.gone), set(result.failed)) == (({"/p/0"}, set()) if is_gone else (set(), {"/p/0"}))


def test_a_site_that_sends_every_page_to_its_start_has_deleted_none(shop):
    server, recrawl = shop
    server.pages = dict.fromkeys(server.pages, redirect("/", 302)) | {"/": QUEUE + links("/help")}
    result = recrawl()
    assert (len(result.failed), result.gone) == (10, {})
