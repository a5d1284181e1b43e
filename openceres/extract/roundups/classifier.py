"""Is this a multi-product page? A linear classifier judges by its headline and by the items that it would yield."""

from collections import Counter
from collections.abc import Sequence
from math import log
from statistics import mean

from openceres.extract.roundups import cues
from openceres.extract.roundups.declared import declared_in
from openceres.extract.roundups.items import Item
from openceres.extract.roundups.lines import Line, Outline, words_of
from openceres.extract.roundups.model import Features, ListModel, signs, site_feature
from openceres.extract.roundups.screen import counts_in, headline

MIN_ITEMS = 2
HEADLINE_FEATURES = ("keyword", "count", "count_agrees")
LINK_FEATURES = ("with_offer", "with_both", "commercial", "same_offer")
SIGNS = signs(
    favour="""keyword count count_agrees items confidence names with_review with_offer with_both commercial priced
    declared review_share""",
    against="advice product_page same_offer",
)


def is_list(outline: Outline, items: Sequence[Item], model: ListModel) -> bool:
    return len(items) >= MIN_ITEMS and model.page.probabilities([page_features(outline, items)])[0] >= 0.5


def page_features(outline: Outline, items: Sequence[Item]) -> Features:
    text = headline(outline.page)
    prose = sum(line.length for line in outline.lines if line.is_prose)
    reviews = [sum(len(paragraph.text) for paragraph in item.review) for item in items]
    offers = Counter(href for item in items for href in {offer.href for offer in item.offers})
    own_offer = [any(offers[offer.href] == 1 for offer in item.offers) for item in items]
    commercial = {link.element for link in outline.links if offers[link.href] == 1 and link.leaves and link.commercial}
    return {
        site_feature(f"{items[0].name.element.tag!s}.{items[0].name.element.get('class', '')}"): True,
        "keyword": bool(cues.ROUND_UP.search(text)),
        "advice": bool(cues.ADVICE.search(text)),
        "count": bool(counts_in(text)),
        "count_agrees": any(abs(count - len(items)) <= count / 5 for count in counts_in(text)),
        "product_page": "product" in (outline.page.meta("og:type") or "") or len(outline.declared) == 1,
        "items": log(min(len(items), 6)),
        "confidence": mean(item.name.confidence for item in items) ** 0.5,
        "names": mean(_name_likeness(item, outline.lower_case_words) for item in items),
        "with_review": mean(bool(item.review) for item in items),
        "with_offer": mean(own_offer),
        "same_offer": mean(bool(item.offers) and not own for item, own in zip(items, own_offer, strict=True)),
        "declared": mean(bool(item.review and declared_in(item.name.text, outline.declared)) for item in items),
        "commercial": mean(any(offer.element in commercial for offer in item.offers) for item in items),
        "priced": mean(any(map(_asks_money, _opening(outline, item))) for item in items),
        "with_both": mean(bool(item.review) and own for item, own in zip(items, own_offer, strict=True)),
        "review_share": min(1.0, sum(reviews) / max(1, prose)),
    }


def _opening(outline: Outline, item: Item) -> Sequence[Line]:
    first = outline.line_at(item.name.fields.start)
    return outline.lines[first : first + 12]


def _asks_money(line: Line) -> bool:
    """A price, or a buy button that may have no link until a script gives it one."""
    is_button = line.length < 30 and not line.setting.level and cues.BUY.match(line.text)
    return bool(is_button or cues.PRICE.search(line.text))


def _name_likeness(item: Item, common: set[str]) -> float:
    """The share of its words that the page never writes in lower case. A word alone has to recur in the review."""
    words = words_of(item.name.text) or [item.name.text]
    if len(words) == 1 and not any(words[0] in paragraph.text for paragraph in item.review):
        return 0.0
    return sum(not word.islower() and word.lower() not in common for word in words) / len(words)
