"""The parts of a sheet that give facts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from openceres.page.fact import Fact
from openceres.page.strings import stock_text
from openceres.pipeline.predicate_rules import holder
from openceres.pipeline.review.parts import Kind, Part, SheetPage, Spot
from openceres.site.settings import Holder

# Of more headings than this, those that one page has are listed as one.
_FEW_HEADINGS = 6
_LONGEST_CELL, _LISTED_RARE = 40, 30

Given = list[tuple[SheetPage, Fact]]


def subject_part(pages: Sequence[SheetPage]) -> Iterator[Part]:
    named = {own.shown.page.name: f for own in pages for f in own.facts[:1] if f.item is None}
    for page, fact in list(named.items())[:1]:
        values = {name: [own.subject] for name, own in named.items()}
        yield Part("subject", pages[0].page_type, "", values, Spot(page, fact.subject_xpath or ""), position=-1)


def field_parts(pages: Sequence[SheetPage]) -> list[Part]:
    """The groups, and the fields that are in none. The pages are of one type."""
    by_holder: dict[Holder, Given] = defaultdict(list)
    for page in pages:
        for fact in page.facts:
            by_holder[holder(fact.item, fact.record)].append((page, fact))
    parts = _of_the_topic(by_holder["topic"])
    for section, cells in _by_section(by_holder["records"], 0).items():
        parts.append(_rows(cells, "records", section))
    return parts + ([_rows(by_holder["items"], "items", None)] if by_holder["items"] else [])


def _of_the_topic(given: Given) -> list[Part]:
    sections: dict[str | None, list[Part]] = defaultdict(list)
    for label, own in _by_label(given).items():
        # A label is listed twice only where one page has it under two headings.
        is_twice = len({(id(page), fact.section) for page, fact in own}) > len({id(page) for page, _ in own})
        for section, facts in (_by_section(own, -1) if is_twice else {None: own}).items():
            headings = Counter(stock_text(fact.section[-1]) if fact.section else None for _, fact in facts)
            sections[headings.most_common(1)[0][0]].append(_part("field", facts, label, "topic", section))
    folded = _folded([part for members in sections.values() for part in members])
    parts, strays = [], list[Part]()
    for section, members in sections.items():
        if section and len(members) > 1 and (len(members) > _FEW_HEADINGS or not folded.issuperset(members)):
            parts.append(_section(given, section, members))
        else:
            parts += (part for part in members if part not in folded)
            strays += (part for part in members if part in folded)
    return parts + ([_section(given, None, strays)] if strays else [])


def _section(given: Given, section: str | None, members: list[Part]) -> Part:
    facts = {id(fact) for member in members for fact in member.facts}
    group = _part("group", [own for own in given if id(own[1]) in facts], "", "topic", section)
    group.members, group.values = members, {}
    if folded := [member for member in members if member.is_folded]:
        group.remark = f"with {len(folded):,} labels that one page has, and that are not listed"
        group.values = {page: [f"{own.label}: {texts[0]}"] for own in folded for page, texts in own.values.items()}
    return group


def _folded(fields: list[Part]) -> set[Part]:
    """Of very many labels that one page has, only the least sure get a line."""
    rare = sorted((part for part in fields if len(part.values) == 1), key=lambda part: part.confidence)
    folded = rare[_LISTED_RARE:] if len(rare) > 2 * _LISTED_RARE else []
    for part in folded:
        part.is_folded = True
    return set(folded)


def _rows(cells: Given, of: Holder, section: str | None) -> Part:
    group = _part("group", cells, "", of, section)
    group.members = [_part("field", own, label, of, section) for label, own in _by_label(cells).items()]
    _folded(group.members)
    rows: dict[tuple[str, object], list[str]] = defaultdict(list)
    for page, fact in cells:
        rows[page.shown.page.name, (fact.item, fact.record)].append(f"{fact.predicate}: {fact.object}")
    group.values = {page: [own[:_LONGEST_CELL] for own in row] for (page, _), row in reversed(rows.items())}
    group.remark = f"{len(rows):,} rows"
    group.beside = next((fact.section[0] for _, fact in cells if section and fact.section), "")
    return group


def _by_label(given: Given) -> dict[str, Given]:
    found = defaultdict(list)
    for page, fact in given:
        found[fact.predicate].append((page, fact))
    return found


def _by_section(given: Given, level: int) -> dict[str | None, Given]:
    found: dict[str | None, Given] = defaultdict(list)
    for page, fact in given:
        found[stock_text(fact.section[level]) if fact.section else ""].append((page, fact))
    rare = [section for section, own in found.items() if section and len({id(page) for page, _ in own}) == 1]
    if len(rare) > _FEW_HEADINGS:
        found[None] = [own for section in rare for own in found.pop(section)]
    return found


def _part(kind: Kind, given: Given, label: str, of: Holder, section: str | None) -> Part:
    values = defaultdict(list)
    for page, fact in given:
        values[page.shown.page.name].append(fact.object)
    page, first = given[0]
    part = Part(kind, page.page_type, label, dict(values), Spot(page.shown.page.name, first.xpath), of, section)
    part.facts = [fact for _, fact in given]
    part.position = fmean(_position(*own) for own in given[:: len(given) // 8 + 1])
    if kind == "field":
        part.remark = {"inferred": "no label", "markup": "from markup", "taught": "taught"}.get(first.basis, "")
    return part


def _position(page: SheetPage, fact: Fact) -> float:
    """From 0 to 1. What the page does not show comes last."""
    view = page.shown.view
    element = view.page.element_at(fact.xpath)
    part = None if element is None else view.parts.get(element)
    return part.start / len(view.pieces) if part and view.pieces else 1
