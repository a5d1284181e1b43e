"""Is this a multi-product page? A cheap screen, then evidence for a linear classifier."""

import re
from collections import Counter
from collections.abc import Sequence
from math import log
from statistics import mean

from openceres.lists import cues
from openceres.lists.items import Item
from openceres.lists.lines import Outline, domain_of, is_followable
from openceres.lists.model import Features
from openceres.page.document import Page

MIN_ITEMS = 2
_COUNT = re.compile(
    r"(?:^|\b(?:the|these|top|our|my|die|les|los|las|os|as|de|i|le) )(\d{1,2}) \w|(\d{1,2})[選款选]", re.I
)


def headline(page: Page) -> str:
    """The title and the main heading, a line each."""
    heading = next(page.root.iter("h1"), None)
    text = "" if heading is None else " ".join("".join(map(str, heading.itertext())).split())
    return f"{page.title[:300]}\n{text[:300]}"


def has_keyword(text: str) -> bool:
    """The paper's keyword check: a word such as "best", or a count of things."""
    return bool(cues.ROUND_UP.search(text) or _counts(text))


def _counts(text: str) -> set[int]:
    return {int(match[1] or match[2]) for line in text.splitlines() for match in _COUNT.finditer(line)}


def may_be_list(page: Page) -> bool:
    """Costs a fraction of a parse, because every page of every site comes through here."""
    return has_keyword(headline(page)) or _has_sections_that_sell(page)


def _has_sections_that_sell(page: Page) -> bool:
    """Whether three headings of a level are each followed by a link of their own that leaves the site."""
    if sum(1 for _ in page.root.iter("h2", "h3", "h4")) < 3:
        return False
    own = domain_of(page.base_url)
    selling: Counter[str] = Counter()
    waiting: set[str] = set()
    seen = set()
    for element in page.root.iter("h2", "h3", "h4", "a"):
        if element.tag != "a":
            waiting.add(str(element.tag))
        elif waiting and is_followable(href := element.get("href", "")) and href not in seen:
            away = "//" in href[:8] and not (own and own in href[:60])
            if (away or cues.REDIRECT_PATH.search(href)) and not cues.NOT_A_SHOP.search(href):
                seen.add(href)
                selling.update(waiting)
                waiting.clear()
    return max(selling.values(), default=0) >= 3


def page_features(outline: Outline, items: Sequence[Item], declared: Sequence[str]) -> Features:
    """The page is judged by its headline, and by the items that it would yield."""
    text = headline(outline.page)
    prose = sum(line.length for line in outline.lines if line.is_prose)
    reviews = [sum(len(paragraph.text) for paragraph in item.review) for item in items]
    return {
        "keyword": bool(cues.ROUND_UP.search(text)),
        "count": bool(_counts(text)),
        "count_agrees": len(items) in _counts(text),
        "product_page": "product" in (outline.page.meta("og:type") or "") or len(declared) == 1,
        "items": log(min(len(items), 6)),
        "confidence": mean(item.name.confidence for item in items),
        "with_review": mean(bool(item.review) for item in items),
        "with_offer": mean(bool(item.offers) for item in items),
        "with_both": mean(bool(item.review and item.offers) for item in items),
        "review_share": min(1.0, sum(reviews) / max(1, prose)),
    }
