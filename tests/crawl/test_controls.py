import pytest

from openceres.crawl.controls import Controls, find_controls
from openceres.page.document import parse_page
from tests.support.crawling import crawl_server, detail
from tests.support.web import WebServer


def controls_of(html):
    return find_controls(parse_page(html.encode(), charset="utf-8").root)


@pytest.mark.parametrize(
    ("html", "links"),
    [
        ("""<div onclick="location.href = '/a'">A</div>""", ("/a",)),
        ("""<a href="javascript:window.open('a?order=name', '_blank')">A</a>""", ("a?order=name",)),
        ("""<a href=# onclick='document.location.assign("/a"); return false'>A</a>""", ("/a",)),
        ("""<div data-href="/a">A <button>Buy</button></div>""", ("/a",)),
        ("""<div onclick="location = '/item/' + id">A</div>""", ()),
        ("""<button onclick="location = '/item/1/now'">Buy now</button>""", ()),
        ("""<button onclick="location = 'cart.php?add=1'">+</button>""", ()),
        ("""<button onclick="location = '/item/1?do=delete'">x</button>""", ()),
    ],
)
def test_links_written_in_handlers_are_found_unless_they_buy_or_delete(html, links):
    assert controls_of(html) == Controls(links)


@pytest.mark.parametrize(
    ("html", "offers"),
    [
        ("<button>Show 24 more products…</button>", True),
        ("<a href=#>+ Weitere Artikel anzeigen</a>", True),
        ("<div class='btn load-more'>Sjá fleiri</div>", True),
        ("<a href='?page=2'>Load more</a>", False),
        ("<button>Show more reviews</button>", False),
        ("<button class=load-more>Buy more</button>", False),
    ],
)
def test_a_button_offers_more_items_by_its_label_or_name(html, offers):
    assert controls_of(html).has_more_button is offers


def test_without_a_browser_written_links_are_followed_and_buttons_are_reported():
    pages = {
        "/": """<p onclick="location = '/a'">A<p onclick="location = '/pages'">B</p><button>Load more</button>""",
        "/pages": "<h1>All</h1><div class=pagination><button>1</button><button>2</button></div>",
        "/a": detail("A"),
    }
    with WebServer(pages) as server:
        result = crawl_server(server, javascript="never")
    assert "/a" in result.captured
    buttons, pager = result.finished.notices
    assert f"1 page, such as {server.url('/')}: it has buttons" in buttons
    assert f"{server.url('/pages')}: its page numbers" in pager
