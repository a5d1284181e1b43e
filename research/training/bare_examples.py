"""Labels a sample's bare slots, from gold labels where a page has them and else from its own markup."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from openceres.evaluation.datasets.gold import score_key
from openceres.extract.bare.learning import BareSample
from openceres.extract.bare.slots import Sighting
from openceres.extract.bare.spans import Span
from openceres.extract.declared.agreement import agree, figures
from openceres.extract.learn.network import FeatureTable
from openceres.page.relations import PRICE_OR_FORMER
from research.datasets.bare import BareGold
from research.training.fitting import Examples

_BY_MARKUP = 0.5
_COMPARED_BY_VALUE = frozenset({"price", "listPrice", "ratingValue", "ratingCount", "availability", "image", "sku"})


class _Verdict(NamedTuple):
    right: float
    weight: float


def bare_examples(found: BareSample, gold: Sequence[BareGold], weight: float) -> Examples:
    """`gold` goes by the sample's pages. A slot's target is the share of its values that are right."""
    by_page: list[dict[str, list[Sighting]]] = [defaultdict(list) for _ in gold]
    for slot, sightings in found.slots.items():
        for sighting in sightings:
            if slot.kind != "other" or sighting.span.pieces[0].index not in found.taken[sighting.page]:
                by_page[sighting.page][slot.kind].append(sighting)
    verdicts = {
        key: v for own, known in zip(by_page, gold, strict=True) for key, v in _of_page(found, own, known).items()
    }
    targets, weights = np.zeros((2, len(found.slots)))
    for row, sightings in enumerate(found.slots.values()):
        if told := [verdicts[id(sighting)] for sighting in sightings if id(sighting) in verdicts]:
            rights, worths = np.transpose(told)
            targets[row] = np.average(rights, weights=worths)
            weights[row] = weight * min(worths.sum() / len(gold), 1) ** 0.7
    known = weights > 0
    return Examples(FeatureTable(found.table.names, found.table.rows[known]), targets[known], weights[known])


def _of_page(found: BareSample, by_kind: dict[str, list[Sighting]], gold: BareGold) -> dict[int, _Verdict]:
    """By each sighting's `id`."""
    verdicts = {id(s): verdict for kind, own in by_kind.items() for s, verdict in _of_kind(found, kind, own, gold)}
    prices = [s.span for s in by_kind["price"] if id(s) in verdicts and verdicts[id(s)].right]
    for sighting in by_kind["listPrice"] if prices else ():
        verdicts.setdefault(id(sighting), _Verdict(_is_former(sighting.span, prices), _BY_MARKUP))
    return verdicts


def _of_kind(
    found: BareSample, kind: str, sightings: Sequence[Sighting], gold: BareGold
) -> Iterator[tuple[Sighting, _Verdict]]:
    if kind in gold.values:
        judged = ((sighting, _by_gold(kind, sighting.span.values, gold)) for sighting in sightings)
        yield from ((sighting, _Verdict(right, 1)) for sighting, right in judged if right is not None)
    elif kind not in gold.unreliable:
        declared = list(map(found.is_declared, sightings))
        # Where nothing agrees, the markup may be wrong. But templates do hide a "Sold out" on every page.
        if any(declared) or (kind == "availability" and None not in declared):
            yield from ((s, _Verdict(bool(right), _BY_MARKUP)) for s, right in zip(sightings, declared, strict=True))


def _is_former(span: Span, prices: Sequence[Span]) -> bool:
    """Few pages declare a former price, but one that is marked so, beside the true price and above it, is plain."""
    beside = (price for price in prices if abs(price.pieces[0].index - span.pieces[0].index) < 6)
    own = max(figures(span.values[0]), default=0)
    return span.state in ("former", "struck") and any(0 < max(figures(p.values[0]), default=0) < own for p in beside)


def _by_gold(kind: str, values: Sequence[str], gold: BareGold) -> float | None:
    """None for a value that is a fact of another sort, which counts neither way."""
    wanted = gold.values[kind]
    if right := sum(any(_says(kind, value, own) for own in wanted) for value in values):
        return right / len(values)
    if kind in PRICE_OR_FORMER and gold.values.get("price"):
        return 0
    if kind == "description":
        # A text under a heading such as "Overview" is a labelled fact, and still a description.
        key = score_key(values[0])
        if any(len(own) > 40 and own[:40] in key and 2 * len(own) > len(key) for own in gold.labelled):
            return None
    others = {score_key(value) for own in gold.values.values() for value in own}
    return None if all(key in gold.labelled or key in others for key in map(score_key, values)) else 0


def _says(kind: str, value: str, gold: str) -> bool:
    if kind in _COMPARED_BY_VALUE:
        return agree(kind, value, gold)
    short, long = sorted((score_key(value), score_key(gold)), key=len)
    return short in long and len(short) >= 0.7 * len(long)
