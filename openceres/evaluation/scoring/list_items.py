"""Scores of what reaches the KB: items, names, review words and links. Each is an F1 per page, averaged."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

from openceres.evaluation.datasets.gold import score_key
from openceres.extract.roundups.items import Item, LabelledPage
from openceres.page.document import Page
from openceres.page.fields import join_text

_ATTRIBUTES = ("name", "review", "link")


def score_items(extracted: Sequence[tuple[LabelledPage, Sequence[Item]]]) -> dict[str, float]:
    """`name` may keep its hook and `bare_name` may not. A score that no page has labels for is left out."""
    pages: dict[str, list[float]] = defaultdict(list)
    for labelled, found in extracted:
        if labelled.items:
            for name, f1 in _score_page(labelled.page, labelled.items, found).items():
                pages[name].append(f1)
    scores = {name: fmean(values) for name, values in pages.items()}
    scores["attributes"] = fmean(scores[name] for name in _ATTRIBUTES if name in scores)
    if others := [bool(found) for labelled, found in extracted if not labelled.items]:
        scores["false_list_pages"] = fmean(others)
    return scores


def _score_page(page: Page, truth: Sequence[Item], found: Sequence[Item]) -> dict[str, float]:
    right: Counter[str] = Counter()
    unmatched = list(truth)
    for item in found:
        if true := next((candidate for candidate in unmatched if _same_product(item, candidate)), None):
            unmatched.remove(true)
            name, bare = score_key(item.name.text), score_key(true.name.text)
            shown = score_key(join_text([page.fields[index] for index in true.name.fields]))
            right.update(items=1, name=int(bare in name and name in shown), bare_name=int(name == bare))
            right.update(
                review=(_words(item) & _words(true)).total(), link=len(_links(page, item) & _links(page, true))
            )
    wanted, given = _amounts(page, truth), _amounts(page, found)
    return {name: 2 * right[name] / (amount + given[name]) for name, amount in wanted.items() if amount}


def _amounts(page: Page, items: Sequence[Item]) -> dict[str, int]:
    return dict.fromkeys(("items", "name", "bare_name"), len(items)) | {
        "review": sum(_words(item).total() for item in items),
        "link": sum(len(_links(page, item)) for item in items),
    }


def _same_product(item: Item, true: Item) -> bool:
    ours, theirs = _words(item), _words(true)
    return (
        score_key(true.name.text) in score_key(item.name.text) or 2 * (ours & theirs).total() > (ours | theirs).total()
    )


def _words(item: Item) -> Counter[str]:
    return Counter(word for paragraph in item.review for word in re.findall(r"\w+", paragraph.text.casefold()))


def _links(page: Page, item: Item) -> set[str]:
    return {page.resolve(offer.href) for offer in item.offers}
