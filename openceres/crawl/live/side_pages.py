"""Carts, searches, sort orders, filters and diffs. They show no thing of their own, but may be the only way to one."""

import re
from urllib.parse import parse_qsl, urlsplit

from openceres.crawl import urls

SIDE_PAGE = "a cart, search, sort order, filter or diff; crawl.include can ask for its facts"

_CART = re.compile(
    r"(?:/[a-z]{2}(?:-[a-z]{2})?|/shop|/store|/checkout)?"
    r"/(?:cart|basket|checkout|wishlist|warenkorb|kasse|panier|carrito|carrello|carrinho|winkelwagen|koszyk)(?:\.\w+)?/?"
)
_DIFF = re.compile(r"/commit/[\da-f]{7,}/?$|/compare/[^?]*\.\.|/blame/(?:branch|commit)/|[?&](?:diff=|action=diff\b)")
_SEARCH = re.compile(r"(?:q|query|search|searchterm|keywords?|suche|recherche|buscar?)=[^/]+")
_VIEW = re.compile(
    r"(?:\w*_)?(?:sort\w*|order_?by|ordering|direction|dir)=.*|(?:\w*_)?order=.*[a-z].*|o=-?\d(?:\.-?\d)*"
    r"|(?:\w*_)?(?:limit|per_?page|page_?size)=\w+|(?:\w*_)?(?:view|mode|display|layout)=(?:grid|list|table|tiles?)"
    r"|_?(?:filter|facet).*|\w+__(?:exact|gte?|lte?|isnull)=.*|(?:min|max)_?price=.*|price_?(?:min|max)=.*"
)
_FIRST_PAGE = re.compile(r"(?:page|p|paged|offset|start)=[01]")


def side_kind(url: str, parent: str, parents_kind: str | None) -> str | None:
    """The same for links that are likely to be as useful as each other. None for an ordinary page."""
    path, asked = urls.path_of(url), _parameters(url)
    if _CART.fullmatch(path.lower()):
        return "cart"
    if _DIFF.search(urls.place(url)):
        return "diff"
    if not asked:
        return None
    added = asked - _parameters(parent)
    if path != urls.path_of(parent):
        return "search" if any(map(_SEARCH.fullmatch, added)) else None
    # A pager may carry the list's usual order along, but it also changes the page.
    changed = {own for own in added if not _FIRST_PAGE.fullmatch(own)}
    if changed and all(_VIEW.fullmatch(own) or _SEARCH.fullmatch(own) for own in changed):
        return parents_kind or min(own.partition("=")[0] for own in changed)
    return parents_kind


def _parameters(url: str) -> set[str]:
    return {f"{name}={value}".lower() for name, value in parse_qsl(urlsplit(url).query)} if "?" in url else set()
