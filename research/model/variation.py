"""Makes new sites of labelled ones: with fewer pages and blocks, with blocks of other sites, and in other markup."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from itertools import cycle
from operator import attrgetter
from random import Random
from typing import NamedTuple

from openceres.extract.model.roles import Role
from openceres.extract.sample.outline import Branch, Origin
from openceres.extract.sample.tree import Tree, places_of
from openceres.page.text import COLONS
from research.model.truth import KnownLeaf, KnownPage, Truth

_BOXES = frozenset({"div", "section", "aside", "table", "ul", "ol", "dl", "p", "nav", "form", "footer", "article"})
_LARGEST_GRAFT = 80
# Copying with these is many times as fast as `replace`.
_REST_OF_BRANCH, _REST_OF_LEAF = (attrgetter(*(own.name for own in fields(kind)[2:])) for kind in (Branch, KnownLeaf))
_RESTYLINGS = (
    dict.fromkeys(("table", "thead", "tbody", "tr", "td", "th"), "div"),
    dict.fromkeys(("dl", "dt", "dd"), "div"),
    dict.fromkeys(("ul", "ol", "li"), "div"),
    dict.fromkeys(("h2", "h3", "h4", "h5"), "div"),
    dict.fromkeys(("b", "strong", "label", "font", "em"), "span"),
    dict.fromkeys(("nav", "header", "footer", "aside", "main", "section", "article"), "div"),
    {"h1": "h2", "h2": "h3", "h3": "h4", "h4": "h5"},
    {"h3": "h2", "h4": "h3", "h5": "h4"},
    {"th": "td", "p": "div"},
    {"b": "strong", "strong": "b"},
)


class Block(NamedTuple):
    """A part of the template that makes sense alone, as its branch on each page that has it."""

    branches: dict[int, Branch]
    size: float
    has_facts: bool
    varies: bool


class Site(NamedTuple):
    pages: Sequence[KnownPage]
    blocks: Sequence[Block]

    @classmethod
    def of(cls, pages: Sequence[KnownPage]) -> "Site":
        trees = [Tree(page.outline()) for page in pages]
        found: dict[int, dict[int, tuple[Branch, Sequence[KnownLeaf]]]] = defaultdict(dict)
        unfit = set()
        for number, (page, tree, places) in enumerate(zip(pages, trees, places_of(trees)[0], strict=True)):
            counts = Counter(key for leaf in page.leaves for key in _ties(leaf))
            for n, branch in enumerate(tree.branches):
                if branch.tag in _BOXES and tree.fork[n] == n and tree.size[n] > 1:
                    leaves = page.leaves[tree.start[n] : tree.end[n]]
                    own = Counter(key for leaf in leaves for key in _ties(leaf))
                    if number in found[places[n]] or any(counts[key] > own[key] for key in own) or -1 in own:
                        unfit.add(places[n])
                    found[places[n]][number] = branch, leaves
        usual = (own for place, own in found.items() if place not in unfit and 2 * len(own) >= len(pages))
        return cls(pages, list(map(_block, usual)))


def _ties(leaf: KnownLeaf) -> set[int]:
    """The numbers of what must stay together with the leaf. -1 ties it to its page."""
    truth = leaf.truth
    is_fixed = truth.is_subject or "name" in truth.kinds
    return {truth.run, truth.label or 0, truth.row, -1 if is_fixed else 0} - {0}


def _block(on_pages: Mapping[int, tuple[Branch, Sequence[KnownLeaf]]]) -> Block:
    runs = [leaves for _, leaves in on_pages.values()]
    return Block(
        {number: branch for number, (branch, _) in on_pages.items()},
        sum(map(len, runs)) / len(runs),
        any(leaf.truth.run for leaves in runs for leaf in leaves),
        len({tuple(leaf.text for leaf in leaves) for leaves in runs}) > 1,
    )


def varied(site: Site, donor: Callable[[], Site], rng: Random) -> list[KnownPage]:
    size = rng.choice((1, 2, 3, 4, 5, 6, 6, 8, 8, 12))
    numbers = rng.sample(range(len(site.pages)), min(size, len(site.pages)))
    pages = {number: list(site.pages[number].leaves) for number in numbers}
    for _ in range(rng.choice((0, 1, 2, 3, 4)) if site.blocks else 0):
        _graft(pages, site, donor(), rng)
    chance = rng.choice((0, 0.1, 0.2, 0.4))
    for block in site.blocks:
        if rng.random() < chance / (2 if block.has_facts else 1):
            for number in pages.keys() & block.branches.keys():
                start, end = _span(pages[number], block.branches[number])
                del pages[number][start:end]
    tags = {old: new for restyling in _RESTYLINGS if rng.random() < 0.15 for old, new in restyling.items()}
    colon = rng.choices((None, "", ":"), (6, 2, 1))[0]
    return [
        site.pages[number]._replace(leaves=[_with_colon(leaf, colon) for leaf in _copied(leaves, {None: None}, tags)])
        for number, leaves in pages.items()
        if len(leaves) > 3
    ]


def transplanted(pages: Sequence[KnownPage], hosts: Sequence[KnownPage]) -> list[KnownPage]:
    """Each page's content, between the header and the footer of another site's page."""
    moved = []
    for page, host in zip(pages, cycle(hosts)):
        if (own := _content(page)) and (other := _content(host)):
            (start, end, root), (before, after, parent) = own, other
            content = _copied(page.leaves[start:end], {root.parent: parent}, {})
            moved.append(page._replace(leaves=[*host.leaves[:before], *content, *host.leaves[after:]]))
    return moved


def _content(page: KnownPage) -> tuple[int, int, Branch] | None:
    """The leaves from the first marked one to the last in whole children of the branch that holds them."""
    if not (marked := [n for n, leaf in enumerate(page.leaves) if leaf.truth.run]):
        return None
    first, last = (list(page.leaves[n].branch.lineage()) for n in (marked[0], marked[-1]))
    root = next(branch for branch in first if branch in last)
    opening, closing = (own[max(own.index(root) - 1, 0)] for own in (first, last))
    return _span(page.leaves, opening)[0], _span(page.leaves, closing)[1], root


def suggesting(pages: Sequence[KnownPage], listings: Sequence[KnownPage], rng: Random) -> list[KnownPage]:
    """Each topic on a page of another site's listing, whose first few items then only suggest other things."""
    moved, count = [], rng.choice((3, 4, 6, 8, 12))
    for page, host in zip(pages, cycle(listings)):
        if (own := _content(page)) and (other := _content(host)):
            (start, end, root), (before, after, parent) = own, other
            shown = list(dict.fromkeys(leaf.truth.row for leaf in host.leaves[before:after] if leaf.truth.row))[:count]
            last = max(n for n in range(before, after) if host.leaves[n].truth.row in shown)
            cards = [replace(leaf, truth=Truth()) for leaf in host.leaves[before : last + 1]]
            content = _copied(page.leaves[start:end], {root.parent: parent.parent or parent}, {})
            at = _span(host.leaves, parent)[0] if parent.parent else before
            moved.append(page._replace(leaves=[*host.leaves[:at], *content, *cards, *host.leaves[after:]]))
    return moved


def _graft(pages: dict[int, list[KnownLeaf]], site: Site, donor: Site, rng: Random) -> None:
    """Facts go beside facts. Boilerplate that varies is worth most, since it is what passes for facts."""
    blocks = [block for block in donor.blocks if block.size <= _LARGEST_GRAFT]
    if not blocks or len(donor.pages) < len(pages):
        return
    [block] = rng.choices(blocks, [3 if own.has_facts else 2 if own.varies else 0.3 for own in blocks])
    beside = [own for own in site.blocks if own.has_facts == block.has_facts]
    if not beside or (site.pages[0].is_listing and block.has_facts):
        return
    [host], is_after = rng.choices(beside, [own.size**0.5 for own in beside]), rng.random() < 0.6
    for (number, leaves), given in zip(pages.items(), rng.sample(range(len(donor.pages)), len(pages)), strict=True):
        if number in host.branches and (root := block.branches.get(given)):
            own = donor.pages[given].leaves
            at = _span(leaves, host.branches[number])[is_after]
            leaves[at:at] = _copied(own[slice(*_span(own, root))], {root.parent: host.branches[number].parent}, {})


def _span(leaves: Sequence[KnownLeaf], branch: Branch) -> tuple[int, int]:
    is_inside: dict[Branch | None, bool] = {None: False, branch: True}

    def holds(own: Branch | None) -> bool:
        if own not in is_inside:
            is_inside[own] = holds(own and own.parent)
        return is_inside[own]

    inside = [n for n, leaf in enumerate(leaves) if holds(leaf.branch)]
    return (inside[0], inside[-1] + 1) if inside else (0, 0)


def _copied(
    leaves: Sequence[KnownLeaf], copies: dict[Branch | None, Branch | None], tags: Mapping[str, str]
) -> list[KnownLeaf]:
    def copy(branch: Branch) -> Branch:
        if (own := copies.get(branch)) is None:
            parent = copies[branch.parent] if branch.parent in copies else branch.parent and copy(branch.parent)
            column = 0 if "td" in tags else branch.column
            own = copies[branch] = Branch(parent, tags.get(branch.tag, branch.tag), *_REST_OF_BRANCH(branch))
            own.column = column
        return own

    return [KnownLeaf(leaf.text, copy(leaf.branch), *_REST_OF_LEAF(leaf)) for leaf in leaves]


def _with_colon(leaf: KnownLeaf, colon: str | None) -> KnownLeaf:
    """A label in an element of its own reads as well with a colon as without."""
    is_label = leaf.truth.run and leaf.truth.roles == {Role.LABEL} and leaf.origin == Origin.TEXT
    if colon is not None and is_label and leaf.branch.tag in ("th", "td", "dt", "b", "strong", "label"):
        leaf.text = (leaf.text.rstrip(COLONS + " ") or leaf.text) + colon * (leaf.branch.column < 2)
    return leaf
