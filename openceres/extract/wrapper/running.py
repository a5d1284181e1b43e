"""Runs rules on a page or a row."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

from lxml.etree import _Element
from msgspec import Struct
from msgspec.structs import replace

from openceres.extract.wrapper.cutting import Value, cut_region, cut_within
from openceres.extract.wrapper.guards import is_a_box, objection
from openceres.extract.wrapper.labels import LabelFinder, line_of
from openceres.extract.wrapper.language import ROW_NAMES, Entry, Field, Heading, Keyed, Predicate, RowKind, Rows, Rule
from openceres.extract.wrapper.paths import Scope, follow
from openceres.extract.wrapper.sections import Level, Sections
from openceres.extract.wrapper.view import PageView
from openceres.page.reader import join_pieces
from openceres.page.strings import may_be_label, trim
from openceres.page.text import label_key, shown_key

_MOST_LABELS = 2_000


class Hit(Struct, frozen=True, gc=False):
    predicate: Predicate
    value: Value
    label: _Element | None = None
    section: tuple[str, ...] = ()


class Found(Struct):
    """What a page or a row gives. `objections` has, by name, why a guard withheld a value, and that value."""

    scope: Scope
    kind: RowKind | None = None
    section: tuple[str, ...] = ()
    hits: list[Hit] = []
    rows: list[Found] = []
    objections: dict[str, tuple[str, str]] = {}


class _Entries(dict[str, Entry | None]):
    """A keyed rule's entry for each label as pages spell it. A site's pages repeat their labels."""

    def __init__(self, rule: Keyed) -> None:
        self._rule = rule
        ignored = dict.fromkeys(map(label_key, rule.ignored))
        self._by_key = ignored | {label_key(entry.predicate.name): entry for entry in rule.entries}

    def __missing__(self, label: str) -> Entry | None:
        other = self._rule.other if may_be_label(label) or self._rule.side == "column" else None
        entry = self._by_key.get(label_key(label), other)
        if entry and entry.predicate.name != label:
            entry = replace(entry, predicate=replace(entry.predicate, name=label))
        if len(self) >= _MOST_LABELS:
            self.clear()
        self[label] = entry
        return entry


_entries = lru_cache(maxsize=1024)(_Entries)


class Runner:
    """For one page. It passes over what is less sure than the `threshold`."""

    def __init__(self, view: PageView, threshold: float = 0) -> None:
        self._view, self._threshold = view, threshold
        self._finders: dict[Keyed, tuple[LabelFinder, _Entries]] = {}
        self._levels: dict[Heading, Level] = {}
        self._sections: dict[tuple[Heading, ...], Sections] = {}

    def run(self, rules: Iterable[Rule], found: Found) -> Found:
        given: dict[tuple[str, str, str], Rule] = {}
        named: set[str] = set()
        row_rules = 0
        for rule in rules:
            if type(rule) is Field:
                name = rule.predicate.name
                if rule.fallback and (name in named or name in found.objections):
                    continue
                if not (hits := self.field(rule, found)):
                    continue
                named.add(name)
            elif type(rule) is Keyed:
                hits = self.keyed(rule, found.scope)
            else:
                assert isinstance(rule, Rows)
                if rule.guard and is_a_box(rule.guard, self._view, follow(rule.path, found.scope)):
                    found.objections[ROW_NAMES[rule.kind]] = "are few, and under another heading", ""
                else:
                    row_rules += bool(rows := self.rows(rule, found.scope))
                    found.rows += rows
                continue
            for hit in hits:
                # A page may say a thing twice. Only one rule's rows under different headings say different things.
                if given.setdefault((hit.predicate.name, hit.predicate.basis, hit.value.text), rule) is rule:
                    found.hits.append(hit)
        if row_rules > 1:
            found.rows = self._in_order(found.rows)
        return found

    def _in_order(self, rows: Sequence[Found]) -> list[Found]:
        heads = {row.scope.head: row for row in reversed(rows) if row.scope.head is not None}
        return [heads[head] for head in sorted(heads, key=self._view.order)]

    def field(self, rule: Field, found: Found) -> list[Hit]:
        if rule.predicate.confidence < self._threshold or not (elements := follow(rule.path, found.scope)):
            return []
        values: list[Value] = []
        sources: list[_Element] = []
        pick = rule.pick
        for element in elements:
            own = cut_within(rule.cut, found.scope, element)
            values += own
            if rule.guard:
                sources += [element] * len(own)
            elif values and pick == 0 and not rule.titled:
                break
        if not (taken := values if pick is None else values[pick:][:1] if -len(values) <= pick else []):
            return []
        if rule.titled:
            taken = [_in_title(self._view.page.title, [*taken, *values])]
        if rule.guard and (why := objection(rule.guard, sources[pick or 0], values)):
            found.objections[rule.predicate.name] = why, taken[0].text
            return []
        hits = []
        for value in taken:
            section = self.section(rule.headings, value.element) if rule.headings else ()
            hits.append(Hit(rule.predicate, value, None, section))
        return hits

    def keyed(self, rule: Keyed, scope: Scope) -> list[Hit]:
        view, hits = self._view, []
        if (known := self._finders.get(rule)) is None:
            known = self._finders[rule] = LabelFinder(rule, view), _entries(rule)
        finder, entries = known
        for label, element, region, above in finder.find(scope):
            entry = entries[label]
            if entry and entry.predicate.confidence >= self._threshold:
                section = self.section(rule.headings, element) + above if rule.headings else above
                for value in cut_region(entry.cut, view, region):
                    hits.append(Hit(entry.predicate, value, element, section))
        return hits

    def section(self, headings: Sequence[Heading], element: _Element) -> tuple[str, ...]:
        if (sections := self._sections.get(key := tuple(headings))) is None:
            for heading in headings:
                if heading not in self._levels:
                    self._levels[heading] = Level(self._view, heading)
            sections = self._sections[key] = Sections(self._view, map(self._levels.__getitem__, headings))
        return sections.of(element)

    def rows(self, rule: Rows, scope: Scope) -> list[Found]:
        rows = []
        for own in row_scopes(rule, scope):
            row = self.run(rule.rules, Found(own, rule.kind))
            if own.head is not None and _is_filled(rule, row):
                row.section = self.section(rule.headings, own.head) if rule.headings else ()
                rows.append(row)
        return rows


def _is_filled(rule: Rows, row: Found) -> bool:
    names, is_named = set(row.objections), rule.kind == "record"
    for hit in row.hits:
        names.add(hit.predicate.name)
        is_named = is_named or hit.predicate.relation == "name"
    return is_named and bool(row.hits or row.rows) and 2 * len(names.intersection(rule.usual)) >= len(rule.usual)


def row_scopes(rule: Rows, scope: Scope) -> list[Scope]:
    heads = follow(rule.path, scope)
    known, scopes = set(heads), []
    for head in heads:
        roots = [head]
        if head.tag == "tr":
            roots = [cell for cell in dict.fromkeys(line_of(scope.view, head)) if cell is not None]
        end = head.getnext()
        for _ in range(rule.siblings):
            if end is not None and end not in known:
                roots.append(end)
                end = end.getnext()
        scopes.append(Scope(scope.view, roots, head, end))
    return scopes


def _in_title(title: str, values: Sequence[Value]) -> Value:
    """A banner may come before a heading, and a badge join it."""
    key = shown_key(title)
    for value in values:
        if shown_key(value.text) in key:
            return value
    own = [piece for piece in values[0].pieces if shown_key(piece.text) in key]
    is_name = own and 2 * len(text := trim(join_pieces(own))) > len(values[0].text)
    return replace(values[0], text=text, pieces=own) if is_name else values[0]
