"""What the pages of a labelled site say, apart from how they say it."""

from collections import defaultdict
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from openceres.extract.model.roles import Role
from openceres.extract.sample.outline import Origin
from openceres.page.text import strip_colon
from research.model.truth import KnownLeaf, KnownPage

_MOST_VALUES, _MOST_ROWS, _MOST_CELLS, _LONGEST, _MOST_TOPICS = 6, 6, 6, 400, 16

# The header of each cell, which may be empty, and its text.
Row = list[tuple[str, str]]


class Topic(NamedTuple):
    """All texts are HTML. `facts` go by label, and `bare` values by kind."""

    name: str
    facts: dict[str, list[str]]
    bare: dict[str, list[str]]
    rows: list[Row]


class Material(NamedTuple):
    """`links` are the texts of the site's menus."""

    topics: list[Topic]
    links: list[str]


def material_of(pages: Sequence[KnownPage]) -> Material:
    menus = [
        {own.text for own in page.leaves if own.branch.link and not own.truth.run and own.origin == Origin.TEXT}
        for page in pages
    ]
    links = sorted(escape(text) for text in set.intersection(*menus) if len(text) < 30) if len(pages) > 2 else []
    return Material([topic for page in pages for topic in _topics(page) if topic.name][:_MOST_TOPICS], links)


def _topics(page: KnownPage) -> list[Topic]:
    """Each item of a listing is one."""
    items: dict[int, list[KnownLeaf]] = defaultdict(list)
    for leaf in page.leaves if page.is_listing else ():
        if leaf.truth.row:
            items[leaf.truth.row].append(leaf)
    return list(map(_topic, items.values() or [page.leaves]))


def _topic(leaves: Sequence[KnownLeaf]) -> Topic:
    runs: dict[int, list[KnownLeaf]] = defaultdict(list)
    for leaf in leaves:
        if leaf.truth.run and leaf.origin != Origin.PICTURE:
            runs[leaf.truth.run].append(leaf)
    texts = {number: escape(" ".join(leaf.text for leaf in run)[:_LONGEST]) for number, run in runs.items()}
    name = ""
    facts: dict[str, list[str]] = defaultdict(list)
    bare: dict[str, list[str]] = defaultdict(list)
    rows: dict[int, Row] = defaultdict(list)
    for number, run in runs.items():
        truth, text = run[0].truth, texts[number]
        label = strip_colon(texts.get(truth.label or 0, ""))
        if truth.is_subject or "name" in truth.kinds:
            name = text
        elif Role.VALUE in truth.roles and label:
            facts[label].append(text)
        elif truth.kinds:
            bare["other" if "other" in truth.kinds else min(truth.kinds, key=len)].append(text)
        elif Role.CELL in truth.roles:
            rows[truth.row].append((label, text))
    first = next(iter(rows.values()), [])
    alike = [row[:_MOST_CELLS] for row in rows.values() if [cell[0] for cell in row] == [cell[0] for cell in first]]
    return Topic(
        name,
        {label: values[:_MOST_VALUES] for label, values in facts.items()},
        {kind: values[:_MOST_VALUES] for kind, values in bare.items()},
        alike[:_MOST_ROWS] if len(first) > 1 else [],
    )
