import pytest

from openceres.crawl.summary import summarize
from openceres.crawl.triage import Rejection, judge, judge_stored
from tests.support.crawling import detail, links

MENU = f"<nav>{links('/a', '/b', '/c')}</nav>"
LOGIN_BOX = "<form><label>User</label><input><label>Password</label><input type=password></form>"


@pytest.mark.parametrize(
    ("html", "rejection"),
    [
        ("<title>Page not found | Shop</title><p>Try the search.", Rejection.NOT_FOUND),
        ("<title>Shop</title><h1>Seite nicht gefunden</h1>", Rejection.NOT_FOUND),
        ("<title>Shop</title><h1>Sorry, we couldn't find that product</h1>", Rejection.NOT_FOUND),
        ("<title>Just a moment...</title><p>Enable cookies to go on", Rejection.UNAVAILABLE),
        ("<title>Shop</title><h1>We are down for maintenance</h1>", Rejection.UNAVAILABLE),
        (f"<title>Sign in - Shop</title>{LOGIN_BOX}", Rejection.LOGIN),
        ("<title>Directory listing for /</title>", Rejection.INDEX),
        (detail("Page Not Found"), None),
        (detail("Access Denied", LOGIN_BOX), None),
        ("<title>Peugeot 404</title><h1>Peugeot 404</h1><div>Doors</div><div>4</div>", None),
        ("<title>Bike maintenance kit</title><h1>Bike maintenance kit</h1><p>Price: 9 €", None),
    ],
)
def test_rejections(html, rejection):
    body = (html + MENU).encode()
    assert judge(summarize(body, "https://shop.test/", None)) is rejection
    assert judge_stored(body) is rejection


@pytest.mark.parametrize(
    ("html", "rejection"),
    [
        (f"<h1>All films</h1>{links('/1', '/2')} | 1 | 2", Rejection.INDEX),
        (f"<header>{links('/1', '/2')}<h1>An essay</h1>{'<p>It never closes its header.' * 50}", None),
        ("<h1>Pans</h1>" + "".join(f"<h2>{links(f'/{n}')}</h2><b>£{n}.00</b>" for n in range(1, 5)), None),
        ("<h1>Pans</h1>" + "".join(f"<a href=/{n}><b>Pan</b><i>{n} €</i></a>" for n in range(1, 30)), None),
        ("<h1>Films</h1>" + "".join(f"{links(f'/{n}')} <i>199{n}</i>" for n in range(1, 5)), None),
        ("<h1>Rooms</h1>" + "".join(f"<a href=/{n}>Kitchen <i>({n})</i></a>" for n in range(1, 5)), Rejection.INDEX),
        (f"<h1>A film</h1>Director {links('/1')} Genre {links('/2')}", None),
        (f"<h1>A film</h1><h3>Director</h3>{links('/1')}<h3>Genre</h3>{links('/2')}", None),
    ],
)
def test_an_index_has_nothing_but_links(html, rejection):
    assert judge(summarize(html.encode(), "https://shop.test/", None)) is rejection
