"""A site's template text, and every simple rule that picks a value out of its pages."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from openceres.extract.paper.dom import path_between
from openceres.extract.paper.layout import readable_fields
from openceres.page.document import Page
from openceres.page.fields import Field

# A rule may reach this many fields past its anchor.
_REACH = 3


class WeirRule(NamedTuple):
    """Without an `anchor`, the `step`th text at the XPath `path`. With one, the `step`th field after that text."""

    anchor: str
    path: str
    step: int


@dataclass(frozen=True, eq=False)
class Column:
    """What one rule extracts from a site, by entity. `places` has each value's entity and field index."""

    site: str
    rule: WeirRule
    values: Mapping[str, str]
    places: frozenset[tuple[str, int]]


def apply_rules(page: Page, template: Collection[str]) -> dict[WeirRule, Field]:
    """Every rule that finds a value on the page. Like WEIR's, a rule finds one value at most."""
    found: dict[WeirRule, Field] = {}
    seen: Counter[str] = Counter()
    fields = readable_fields(page)
    for position, field in enumerate(fields):
        path = page.xpath(field.node.element)
        seen[path] += 1
        if field.text not in template:
            found[WeirRule("", path, seen[path])] = field
            for step, anchor in enumerate(reversed(fields[max(0, position - _REACH) : position]), 1):
                if anchor.text in template:
                    found.setdefault(WeirRule(anchor.text, path_between(anchor.node, field.node), step), field)
    return found


def columns_of(site: str, pages: Mapping[str, Page], template: Collection[str]) -> Iterator[Column]:
    """`pages` go by entity. Of the rules that pick the same fields, one is kept: an anchored one, if there is any."""
    picked: dict[WeirRule, dict[str, Field]] = defaultdict(dict)
    for entity, page in pages.items():
        for rule, field in apply_rules(page, template).items():
            picked[rule][entity] = field
    seen = set()
    for rule in sorted(picked, key=lambda rule: (not rule.anchor, rule.step, rule)):
        values = {entity: field.text for entity, field in picked[rule].items()}
        places = frozenset((entity, field.index) for entity, field in picked[rule].items())
        if places not in seen and len(set(values.values())) > 1:
            seen.add(places)
            yield Column(site, rule, values, places)


def label_of(column: Column, pages: Mapping[str, Page], template: Collection[str]) -> str | None:
    """The template text that most often stands closest before the column's values."""
    votes: dict[str, float] = defaultdict(float)
    for entity, index in sorted(column.places):
        for step, field in enumerate(reversed(pages[entity].fields[max(0, index - _REACH) : index]), 1):
            if field.text in template and any(map(str.isalpha, field.text)):
                votes[field.text] += 1 / step
    return max(votes, key=votes.__getitem__, default=None)
