"""A first look that turns most pages down for a fraction of a parse, because every page of every site gets it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from lxml.etree import _Element

from openceres.extract.roundups import cues
from openceres.page.document import Page
from openceres.page.domains import domain_of

_DETERMINER = r"\b(?:the|these|top|our|my|die|les|los|las|os|as|de|i|le) "
_COUNT = re.compile(rf"(?:^|{_DETERMINER})(\d{{1,2}}) \w|(\d{{1,2}})[選款选]", re.IGNORECASE)
_TITLE_SEPARATOR = re.compile(r" [|–—-] ")
_REPEATS = 3
_LINKS_PER_SECTION = 3
_SELLING_SHARE = 0.55


def headline(page: Page) -> str:
    """The title, then on a second line the main heading."""
    heading = next(page.root.iter("h1"), None)
    text = "" if heading is None else " ".join("".join(map(str, heading.itertext())).split())
    return f"{page.title[:300]}\n{text[:300]}"


def counts_in(text: str) -> set[int]:
    """The numbers that count things, as in "The 10 best"."""
    return {int(match[1] or match[2]) for line in text.splitlines() for match in _COUNT.finditer(line)}


def may_be_list(page: Page) -> bool:
    """The paper's keyword check or, for a page that fails it, a look at the links."""
    title, _, heading = headline(page).partition("\n")
    # The rest of the title is the site's name and slogan, which are full of keywords.
    text = f"{_TITLE_SEPARATOR.split(title)[0]}\n{heading}"
    if cues.ROUND_UP.search(text) or counts_in(text):
        return True
    elements = list(page.root.iter("h2", "h3", "h4", "a"))
    return _repeats_a_buy_button(page, elements) or _sells_under_most_headings(page, elements)


def _repeats_a_buy_button(page: Page, elements: Sequence[_Element]) -> bool:
    texts = Counter([element.text for element in elements])
    for text, count in texts.items():
        if count >= _REPEATS and text and not text.isspace() and cues.BUY.search(text):
            hrefs = {element.get("href", "") for element in elements if element.text == text}
            if sum(_leaves(page, href) for href in hrefs) >= _REPEATS:
                return True
    return False


def _sells_under_most_headings(page: Page, elements: Sequence[_Element]) -> bool:
    for tag in ("h2", "h3", "h4"):
        headings = list(page.root.iter(tag))
        if len(headings) < _REPEATS:
            continue
        wanted = max(_REPEATS, _SELLING_SHARE * len(headings))
        shops: set[str | None] = set()
        position = 0
        for seen, heading in enumerate(headings):
            if len(shops) + len(headings) - seen < wanted:
                break
            position = elements.index(heading, position) + 1
            links = elements[position : position + _LINKS_PER_SECTION]
            shops.update(islice((link.get("href") for link in links if _sells(page, link, heading)), 1))
        if len(shops) >= wanted:
            return True
    return False


def _sells(page: Page, link: _Element, heading: _Element) -> bool:
    href = link.get("href", "")
    if not _leaves(page, href):
        return False
    marked = "sponsored" in link.get("rel", "") or cues.REDIRECT_PATH.search(href) or cues.SHOP_PATH.search(href)
    return bool(marked or link.getparent() is heading or cues.BUY.search(link.text or ""))


def _leaves(page: Page, href: str) -> bool:
    if "//" in href[:8] and domain_of(href) != domain_of(page.base_url):
        return not cues.NOT_A_SHOP.search(href)
    return cues.REDIRECT_PATH.search(href) is not None
