"""Sorts a sample's pages into types, and names each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from openceres.extract.declared.topic import topic_entities
from openceres.extract.method import SamplePage
from openceres.extract.model.words import words_in
from openceres.extract.page_types.nouns import known_noun, noun_for
from openceres.extract.page_types.telling import LISTING, OTHER, PAGE, Looks, PageType, name_for, type_of
from openceres.page.fact import Fact
from openceres.page.markup import read_entities
from openceres.page.relations import standard_relation

_ALIKE = 0.45
_MOST_RARE = 300
_FRAMES = "//body | //main | //*[@role='main']"


class _Member(NamedTuple):
    entry: SamplePage
    facts: Sequence[Fact]
    looks: Looks


def learn_page_types(
    sample: Sequence[SamplePage], facts: Sequence[Sequence[Fact]], earlier: Sequence[PageType] = ()
) -> tuple[PageType, ...]:
    """`facts` are those of each page. A type keeps the name that its pages had `earlier`."""
    members = [_Member(entry, own, Looks.of(entry.page, own)) for entry, own in zip(sample, facts, strict=True) if own]
    groups = sorted(_groups(members), key=len, reverse=True)
    names = _told_apart(groups, list(map(_name, groups)))
    if earlier:
        names = _as_before(groups, names, earlier)
    return tuple(map(_type, groups, names))


def _groups(members: Sequence[_Member]) -> list[list[_Member]]:
    groups: list[list[_Member]] = []
    types: list[PageType] = []
    for member in sorted(members, key=lambda own: -len(own.looks.fields)):
        is_listing, noun, fields = member.looks
        alike = {
            n: own.likeness(fields) for n, own in enumerate(types) if (own.is_listing, own.noun) == (is_listing, noun)
        }
        if (best := max(alike, key=alike.__getitem__, default=None)) is not None and (noun or alike[best] >= _ALIKE):
            groups[best].append(member)
            types[best] = _type(groups[best])
        else:
            groups.append([member])
            types.append(_type([member]))
    return groups


def _type(group: Sequence[_Member], name: str = "") -> PageType:
    pages = Counter(field for member in group for field in sorted(member.looks.fields))
    usual = {field for field, count in pages.items() if 2 * count >= len(group)}
    rare = [field for field, _ in pages.most_common() if field not in usual][:_MOST_RARE]
    return PageType(name, group[0].looks.is_listing, group[0].looks.noun, tuple(sorted(usual)), tuple(sorted(rare)))


def _name(group: Sequence[_Member]) -> str:
    """What most of its pages declare themselves to be, or else what their addresses, prices or class names say."""
    is_listing, noun, _ = group[0].looks
    priced = _usual(["product"] * any(map(_is_price, member.facts)) for member in group)
    if is_listing:
        return name_for(known_noun([noun]) or priced or noun, True)
    return _usual(map(_declared, group)) or noun or priced or _usual(map(_framed, group)) or PAGE


def _usual(nouns: Iterable[Iterable[str]]) -> str:
    of_pages = [next(filter(None, own), "") for own in nouns]
    commonest = Counter(filter(None, of_pages)).most_common(1)
    return next((noun for noun, pages in commonest if 2 * pages >= len(of_pages)), "")


def _is_price(fact: Fact) -> bool:
    return fact.record is None and (fact.relation or standard_relation(fact.predicate)) == "price"


def _declared(member: _Member) -> Iterator[str]:
    page = member.entry.page
    subject = next(fact.subject for fact in member.facts if fact.item is None)
    for topic in topic_entities(page, read_entities(page), subject)[:1]:
        yield from (noun_for(own) for own in topic.types if own.isascii() and own.isalpha())


def _framed(member: _Member) -> Iterator[str]:
    for frame in member.entry.page.root.xpath(_FRAMES)[::-1]:
        yield known_noun(words_in(frame.get("class", ""))[:4])


def _told_apart(groups: Sequence[Sequence[_Member]], names: Sequence[str]) -> list[str]:
    """Types that nothing names are one if they share their markup, and otherwise get numbers."""
    layouts = [Counter(member.entry.template for member in group).most_common(1)[0][0] for group in groups]
    told = list(names)
    for plain in (PAGE, LISTING):
        unnamed = [n for n, name in enumerate(names) if name == plain]
        order = list(dict.fromkeys(layouts[n] for n in unnamed))
        for n in unnamed:
            told[n] = f"{plain} {number + 1}" if (number := order.index(layouts[n])) else plain
    return told


def _as_before(groups: Sequence[Sequence[_Member]], names: Sequence[str], earlier: Sequence[PageType]) -> list[str]:
    """Where an earlier type has split, its largest part keeps the name."""
    heirs: dict[str, str] = {}
    known, kept = {own.name for own in earlier} - {OTHER}, []
    for group, name in zip(groups, names, strict=True):
        before = _usual([type_of(earlier, member.looks)] for member in group)
        kept.append(before if before in known and heirs.setdefault(before, name) == name else name)
    return kept
