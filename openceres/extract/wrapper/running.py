"""Runs rules on a page or a row."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from lxml.etree import _Element
from msgspec.structs import replace

from openceres.extract.wrapper.cutting import Value, cut_element, cut_region, cut_within
from openceres.extract.wrapper.guards import is_a_box, objection
from openceres.extract.wrapper.labels import LabelFinder, Labelled, line_of
from openceres.extract.wrapper.language import ROW_NAMES, Entry, Field, Heading, Keyed, Predicate, RowKind, Rows, Rule
from openceres.extract.wrapper.paths import Scope, follow, whole_page
from openceres.extract.wrapper.view import Headings, PageView
from openceres.page.reader import join_pieces
from openceres.page.strings import may_be_label, trim
from openceres.page.text import label_key, shown_key


class Hit(NamedTuple):
    predicate: Predicate
    value: Value
    label: _Element | None = None
    section: tuple[str, ...] = ()


@dataclass(slots=True)
class Found:
    """What a page or a row gives. `objections` has, by name, why a guard withheld a value, and that value."""

    scope: Scope
    kind: RowKind | None = None
    section: tuple[str, ...] = ()
    hits: list[Hit] = field(default_factory=list)
    rows: list["Found"] = field(default_factory=list)
    objections: dict[str, tuple[str, str]] = field(default_factory=dict)


class Runner:
    """For one page. It passes over what is less sure than the `threshold`."""

    def __init__(self, view: PageView, threshold: float = 0) -> None:
        self._view, self._threshold = view, threshold
        self._finders: dict[Keyed, LabelFinder] = {}
        self._headings: dict[Heading, tuple[Headings, dict[_Element, str]]] = {}

    def run(self, rules: Iterable[Rule], found: Found) -> Found:
        given: dict[tuple[str, str, str], Rule] = {}
        named: set[str] = set()
        row_rules = 0
        for rule in rules:
            if isinstance(rule, Rows):
                if rule.guard and is_a_box(rule.guard, self._view, follow(rule.path, found.scope)):
                    found.objections[ROW_NAMES[rule.kind]] = "are few, and under another heading", ""
                else:
                    row_rules += bool(rows := self.rows(rule, found.scope))
                    found.rows += rows
                continue
            if isinstance(rule, Keyed):
                hits = self.keyed(rule, found.scope)
            elif rule.fallback and (rule.predicate.name in named or rule.predicate.name in found.objections):
                continue
            elif hits := self.field(rule, found):
                named.add(rule.predicate.name)
            for hit in hits:
                # A page may say a thing twice. Only one rule's rows under different headings say different things.
                if given.setdefault((hit.predicate.name, hit.predicate.basis, hit.value.text), rule) is rule:
                    found.hits.append(hit)
        if row_rules > 1:
            heads = {row.scope.head: row for row in reversed(found.rows) if row.scope.head is not None}
            found.rows = [heads[head] for head in sorted(heads, key=self._view.order)]
        return found

    def field(self, rule: Field, found: Found) -> list[Hit]:
        if rule.predicate.confidence < self._threshold:
            return []
        values: list[tuple[_Element, Value]] = []
        for element in follow(rule.path, found.scope):
            values += [(element, value) for value in cut_within(rule.cut, found.scope, element)]
            if values and rule.pick == 0 and not rule.guard and not rule.titled:
                break
        taken = values if rule.pick is None else values[rule.pick :][:1] if -len(values) <= rule.pick else []
        if taken and rule.titled:
            taken = [(taken[0][0], _in_title(self._view.page.title, [value for _, value in (*taken, *values)]))]
        if taken and rule.guard and (why := objection(rule.guard, taken[0][0], [value for _, value in values])):
            found.objections[rule.predicate.name] = why, taken[0][1].text
            return []
        return [Hit(rule.predicate, value, None, self.section(rule.headings, value.element)) for _, value in taken]

    def keyed(self, rule: Keyed, scope: Scope) -> list[Hit]:
        entries, hits = _entries(rule), []
        for label, element, region, above in self.labels(rule, scope):
            key = label_key(label)
            entry = entries.get(key, rule.other if may_be_label(label) or rule.side == "column" else None)
            if entry and entry.predicate.name != label:
                entry = replace(entry, predicate=replace(entry.predicate, name=label))
            if entry and entry.predicate.confidence >= self._threshold:
                section = self.section(rule.headings, element) + above
                hits += [Hit(entry.predicate, v, element, section) for v in cut_region(entry.cut, self._view, region)]
        return hits

    def labels(self, rule: Keyed, scope: Scope) -> Iterator[Labelled]:
        if rule not in self._finders:
            self._finders[rule] = LabelFinder(rule, self._view)
        return self._finders[rule].find(scope)

    def section(self, headings: Sequence[Heading], element: _Element) -> tuple[str, ...]:
        """A heading ends the sections of the lesser ones, which come later in the list."""
        if not headings:
            return ()
        view, texts, outer = self._view, [], None
        for heading in headings:
            if heading not in self._headings:
                self._headings[heading] = Headings(view, follow(heading.path, whole_page(view)), heading.climb), {}
            finder, known = self._headings[heading]
            nearest = finder.over(element)
            if nearest is not None and (outer is None or view.order(nearest) > view.order(outer)):
                if nearest not in known:
                    values = cut_element(heading.cut, view, nearest)
                    known[nearest] = values[0].text if values and may_be_label(values[0].text) else ""
                texts.append(known[nearest])
                outer = nearest
        return tuple(filter(None, texts))

    def rows(self, rule: Rows, scope: Scope) -> list[Found]:
        rows = []
        for own in row_scopes(rule, scope):
            row = self.run(rule.rules, Found(own, rule.kind))
            is_named = rule.kind == "record" or any(hit.predicate.relation == "name" for hit in row.hits)
            filled = len({hit.predicate.name for hit in row.hits}.union(row.objections).intersection(rule.usual))
            if own.head is not None and is_named and (row.hits or row.rows) and 2 * filled >= len(rule.usual):
                row.section = self.section(rule.headings, own.head)
                rows.append(row)
        return rows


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
    return values[0]._replace(text=text, pieces=own) if is_name else values[0]


@lru_cache(maxsize=1024)
def _entries(rule: Keyed) -> dict[str, Entry | None]:
    ignored = dict.fromkeys(map(label_key, rule.ignored))
    return ignored | {label_key(entry.predicate.name): entry for entry in rule.entries}
