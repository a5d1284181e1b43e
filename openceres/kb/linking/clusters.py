"""Joins things into entities along the pairs that were judged the same. A wrong merge is worse than a missed one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

# A namesake that fits within this many bits of the best leaves the choice open.
_CLEAR_LEAD = 3


class Thing(NamedTuple):
    """`identifiers` are pairs of a scheme, such as GTIN or one site's SKU, and a value."""

    id: str
    site: str
    is_current: bool
    identifiers: Sequence[Sequence[str]]


class Pair(NamedTuple):
    one: str
    other: str
    reason: str
    verdict: str
    score: float | None


@dataclass
class _Cluster:
    members: set[str]
    identifiers: dict[str, set[str]] = field(default_factory=dict)
    forbidden: set[str] = field(default_factory=set)
    differing: set[str] = field(default_factory=set)

    def may_join(self, other: "_Cluster", reason: str) -> bool:
        """Only the user's word overrules an identifier, and only an identifier overrules the facts."""
        if not self.forbidden.isdisjoint(other.members):
            return False
        if reason in ("rule", "key"):
            return True
        for scheme in self.identifiers.keys() & other.identifiers.keys():
            # A site may give a product another SKU in each country, or sell it under two.
            overruled = scheme.startswith("sku") and reason in ("gtin", "copies")
            if not overruled and self.identifiers[scheme].isdisjoint(other.identifiers[scheme]):
                return False
        return reason != "name" or self.differing.isdisjoint(other.members)

    def absorb(self, other: "_Cluster") -> None:
        self.members |= other.members
        self.forbidden |= other.forbidden
        self.differing |= other.differing
        for scheme, values in other.identifiers.items():
            self.identifiers.setdefault(scheme, set()).update(values)


def entities_of(things: Sequence[Thing], pairs: Iterable[Pair]) -> dict[str, str]:
    """`things` come oldest first. An entity has the id of its oldest thing, so newcomers do not change it."""
    by_id = {thing.id: thing for thing in things}
    clusters = {thing.id: _Cluster({thing.id}) for thing in things}
    for thing in things:
        for scheme, value in thing.identifiers:
            clusters[thing.id].identifiers.setdefault(scheme, set()).add(value)
    links: list[Pair] = []
    namesakes: dict[tuple[str, str], list[tuple[str, float]]] = defaultdict(list)
    for pair in pairs:
        links += [pair] if pair.verdict == "same" else []
        for one, other in _both_ways(pair):
            if pair.verdict == "different":
                (clusters[one].forbidden if pair.reason == "rule" else clusters[one].differing).add(other)
            elif pair.reason == "name":
                namesakes[one, by_id[other].site].append((other, pair.score or 0))

    def is_ambiguous(pair: Pair) -> bool:
        return any(
            clusters[rival] is not clusters[other]
            and score > (pair.score or 0) - _CLEAR_LEAD
            and by_id[rival].is_current >= by_id[other].is_current
            and clusters[one].may_join(clusters[rival], "name")
            and (by_id[one].site != by_id[other].site or not clusters[other].may_join(clusters[rival], "name"))
            for one, other in _both_ways(pair)
            for rival, score in namesakes[one, by_id[other].site]
        )

    def strength(pair: Pair) -> tuple[object, ...]:
        is_across = by_id[pair.one].site != by_id[pair.other].site
        surety = {"rule": 0, "key": 1, "gtin": 2, "name": 4}.get(pair.reason, 3)
        return surety, is_across, -(pair.score or 0), sorted((pair.one, pair.other))

    for pair in sorted(links, key=strength):
        small, large = sorted((clusters[pair.one], clusters[pair.other]), key=lambda cluster: len(cluster.members))
        if small is large or not small.may_join(large, pair.reason) or (pair.reason == "name" and is_ambiguous(pair)):
            continue
        large.absorb(small)
        clusters.update(dict.fromkeys(small.members, large))
    oldest: dict[int, str] = {}
    return {thing.id: oldest.setdefault(id(clusters[thing.id]), thing.id) for thing in things}


def _both_ways(pair: Pair) -> tuple[tuple[str, str], tuple[str, str]]:
    return (pair.one, pair.other), (pair.other, pair.one)
