"""Merges the columns of several sites into attributes, going up by distance."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from openceres.evaluation.systems.weir.rules import Column


@dataclass
class _Attribute:
    by_site: dict[str, Column]
    closed: bool = False


def integrate(matches: Iterable[tuple[Column, Column]]) -> list[list[Column]]:
    """The attributes that two sites or more have. `matches` are columns of different sites, the closest first.

    A column is weak, and dropped, if it takes a field that a better matched column of its site takes too. A site
    does not publish an attribute twice, so one that would get two columns of a site is complete, and is closed.
    """
    attribute_of: dict[Column, _Attribute] = {}
    taken: dict[str, set[tuple[str, int]]] = defaultdict(set)
    for match in matches:
        if any(column not in attribute_of and column.places & taken[column.site] for column in match):
            continue
        first, second = (attribute_of.get(column) or _Attribute({column.site: column}) for column in match)
        if first is second or first.closed or second.closed:
            continue
        if first.by_site.keys() & second.by_site.keys():
            first.closed = second.closed = True
            continue
        first.by_site |= second.by_site
        for column in first.by_site.values():
            attribute_of[column] = first
            taken[column.site] |= column.places
    return [list(attribute.by_site.values()) for attribute in {id(a): a for a in attribute_of.values()}.values()]
