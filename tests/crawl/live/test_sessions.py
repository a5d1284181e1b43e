"""Every page is read as the visitor who began at the start would see it, with the same login and settings."""

import itertools
from http.cookies import SimpleCookie
from urllib.parse import quote

import pytest

from tests.support.crawling import crawl_server, detail, links
from tests.support.web import Reply, WebServer, link_page, redirect

PATHS = [f"/goods/{n}" for n in range(8)]


def cookie(request, name):
    found = SimpleCookie(request.headers.get("Cookie", "")).get(name)
    return found and found.value


def chain(path):
    """Each page leads only to the next, so that all but the first are read after its other links."""
    return links(*PATHS[PATHS.index(path) + 1 :][:1])


@pytest.mark.parametrize("kept_in", ["cookie", "session"])
@pytest.mark.parametrize(
    ("href", "label", "redirects"),
    [
        ("/changecurrency/2?returnUrl={back}", "Euro zone", True),
        ("/prefs/2", "€ EUR", True),
        ("/x/2?next={back}", "other", True),
        ("/i18n/de", "Deutsch", True),
        ("{path}?currency=EUR", "other", False),
        ("{path}?c=2", "EUR", False),
        ("/set-language/de", "other", False),
    ],
)
def test_a_link_that_switches_a_setting_changes_no_other_page(kept_in, href, label, redirects):
    sessions, switched = itertools.count(), set()

    def answer(request):
        session = cookie(request, "sid") or f"s{next(sessions)}"
        headers = {"Set-Cookie": f"sid={session}; Path=/"}
        if request.path in ("/robots.txt", "/sitemap.xml") or "no-such-page" in request.path:
            return Reply(status=404)
        if request.path not in PATHS:
            if kept_in == "session":
                switched.add(session)
            else:
                headers = {"Set-Cookie": "money=2; Path=/"}
            return Reply(detail("euros"), 302 if redirects else 200, headers | {"Location": PATHS[0]})
        name = "euros" if session in switched or cookie(request, "money") else "pounds"
        switch = href.format(back=quote(request.path, safe=""), path=request.path)
        body = f'<p>Lot {request.path}</p><a href="{switch}">{label}</a>{chain(request.path)}'
        return Reply(detail(name, body), headers=headers)

    with WebServer(fallback=answer) as server:
        first = crawl_server(server, PATHS[0])
        second = crawl_server(server, PATHS[0], first.known)
    assert {path: first.texts(path)[0] for path in first.captured} == dict.fromkeys(PATHS, "pounds")
    assert (second.unchanged, second.captured) == (set(PATHS), {})


def test_pages_about_a_language_or_a_currency_are_still_read():
    hrefs = {
        "/language/de": "Deutsch",
        "/currency/eur": "EUR",
        "/?lang=de": "DE",
        "/p/1?from=/": "a",
        "/p/2?from=/": "b",
    }
    start = "".join(f'<a href="{href}">{label}</a>' for href, label in hrefs.items())
    pages = {path: detail(path) for path in ("/language/de", "/currency/eur/", "/?lang=de", "/one", "/two")}
    moves = {"/currency/eur": "/currency/eur/", "/p/1?from=/": "/one", "/p/2?from=/": "/two"}
    with WebServer(pages | {"/": start} | {path: redirect(to) for path, to in moves.items()}) as server:
        assert set(crawl_server(server).captured) == set(pages)


def test_a_session_that_is_renewed_with_every_page_is_kept():
    valid = ["first"]

    def answer(request):
        if cookie(request, "sid") != valid[0] and request.path != PATHS[0]:
            return Reply(status=403)
        valid[0] += "x"
        return Reply(detail(request.path, chain(request.path)), headers={"Set-Cookie": f"sid={valid[0]}; Path=/"})

    with WebServer(dict.fromkeys(PATHS, answer)) as server:
        assert set(crawl_server(server, PATHS[0]).captured) == set(PATHS)


@pytest.mark.parametrize("night", [1, 2])
@pytest.mark.parametrize(
    ("for_members", "for_guests"),
    [
        ('<a href="/logout">Sign out</a>', '<a href="/login">Sign in</a>'),
        ('<form action="/konto/abmelden"><button>Tschüss</button></form>', ""),
        ("<b>Hello, Ada</b>", '<a href="/konto">Anmelden</a>'),
        ('<a href="/logout">Útskrá</a>', None),
    ],
)
def test_pages_read_after_the_login_has_ended_fail(monkeypatch, night, for_members, for_guests):
    monkeypatch.setenv("JAR", "sid=trade")
    is_valid, ends_at = [True], [None]

    def answer(request):
        is_valid[0] &= request.path != ends_at[0]
        if not is_valid[0] and for_guests is None:
            return Reply(status=404)
        body = f"<nav>{for_members}</nav><p>£9" if is_valid[0] else f"<nav>{for_guests}</nav><p>Members only"
        return detail(request.path, body + links(*PATHS))

    with WebServer(dict.fromkeys(PATHS, answer), etags=False) as server:
        options = {"cookies": {"env": "JAR"}, "concurrency": 1}
        known = crawl_server(server, PATHS[0], **options).known if night == 2 else {}
        ends_at[0] = PATHS[4]
        result = crawl_server(server, PATHS[0], known, **options)
    assert all("£9" in result.texts(path) for path in result.captured)
    assert (PATHS[0] in result.captured, PATHS[4] in result.captured, result.gone) == (True, False, {})
    assert "login has ended" in result.failed.get(PATHS[4], "") or (night, for_guests) == (1, None)


def test_a_page_without_the_members_menu_is_read_while_the_login_lasts(monkeypatch):
    monkeypatch.setenv("JAR", "sid=trade")
    pages = {"/": link_page(["/cached", "/print", "/gone", "/logout"]), "/cached": detail("A", links("/login"))}
    with WebServer(pages | {"/print": detail("B"), "/gone": detail("C")}) as server:
        first = crawl_server(server, cookies={"env": "JAR"})
        del server.pages["/gone"]
        second = crawl_server(server, known=first.known, cookies={"env": "JAR"})
    assert (set(first.captured), first.failed) == ({"/cached", "/print", "/gone"}, {})
    assert (set(second.gone), second.failed) == ({"/gone"}, {})
