import pytest

from openceres.crawl.live.side_pages import SIDE_PAGE, side_kind
from tests.support.crawling import crawl_server, detail, links
from tests.support.web import WebServer


@pytest.mark.parametrize(
    ("link", "parent", "is_side"),
    [
        ("/de/warenkorb", "/", True),
        ("/shoes?sort=price&page=1", "/shoes", True),
        ("/users/?o=-1.2", "/users/", True),
        ("/search?q=oak", "/p/1", True),
        ("/ann/tool/commit/0a1b2c3d4e", "/ann/tool", True),
        ("/garden/basket", "/", False),
        ("/shoes?sort=new&page=2", "/shoes", False),
        ("/shoes?sort=new", "/", False),
        ("/search?q=oak&page=2", "/search?q=oak", False),
        ("/search", "/", False),
        ("/?q=node/12", "/", False),
        ("/?order=1042", "/", False),
        ("/?view=article", "/", False),
    ],
)
def test_a_side_page_is_told_by_its_link(link, parent, is_side):
    assert bool(side_kind(f"https://shop.test{link}", f"https://shop.test{parent}", None)) == is_side


def test_side_pages_give_only_links_and_are_given_up_when_they_lead_nowhere():
    orders, letters = [f"/?sort=k{n}" for n in range(40)], [f"/find?q={letter}" for letter in "abcdefghij"]
    pages = {"/": detail("Home", links("/cart", *orders, *letters))}
    pages |= {find: detail(f"Found {find[-1]}", links(f"/{find[-1]}")) for find in letters}
    with WebServer(pages, fallback=lambda request: detail(f"Page {request.path}")) as server:
        result = crawl_server(server, max_pages=12)
        assert sorted(result.captured) == ["/", *(f"/{find[-1]}" for find in letters)]
        assert {result.skipped[page] for page in ("/cart", *orders, *letters)} == {SIDE_PAGE}
        assert sum("sort" in path for path in server.paths()) < 20
        assert "/cart" in crawl_server(server, include=["/cart"], max_pages=12).captured
