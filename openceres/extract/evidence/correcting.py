"""Adds the taught fields to a page's learned facts, and gives them the taught subject."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from lxml.etree import _Element

from openceres.extract.evidence.groups import TaughtGroup, with_group
from openceres.extract.evidence.labelled import TaughtLabel, with_labelled
from openceres.extract.evidence.owners import THE_PAGE, OwnedPage, Owner, Scope, owner_of
from openceres.extract.evidence.taught import TaughtRule, Values
from openceres.extract.wrapper.cutting import Value, cut_element
from openceres.extract.wrapper.language import Cut
from openceres.extract.wrapper.view import PageView
from openceres.hints.pointers import SUBJECT, Pointer
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.page.reader import join_pieces
from openceres.page.text import label_key

# By a field's name or `SUBJECT`: its `pointer` from the site file, and the `rules` and `scope` of its examples.
# The rules are empty where the field is left out, and absent where they are yet to be learned from published values.
Taught = Mapping[str, Mapping[str, Any]]


class Corrected(NamedTuple):
    """`found` are the names that gave a value on the page."""

    facts: list[Fact]
    found: list[str]


class Corrector:
    """`renamed` gives the name under which a learned label is published."""

    def __init__(self, taught: Taught, renamed: Callable[[str], str | None]) -> None:
        self._renamed = renamed
        self._finders: dict[str, Callable[[OwnedPage], Values]] = {}
        self._scopes: dict[str, Scope] = {}
        self._groups: dict[str, TaughtGroup] = {}
        self._labels: dict[str, TaughtLabel] = {}
        for name, entry in taught.items():
            if (pointer := Pointer(**entry["pointer"])).rows:
                self._groups[name] = TaughtGroup.stored_in(entry)
            elif pointer.label:
                self._labels[name] = TaughtLabel.stored_in(entry)
            elif pointer.selector:
                self._finders[name] = SelectorFinder(pointer)
            elif (rule := TaughtRule.stored_in(entry)).fields:
                self._finders[name], self._scopes[name] = rule.values, rule.scope

    def correct(
        self, page: Page, learned: list[Fact], find_subject: Callable[[Page], tuple[str, str | None]]
    ) -> Corrected:
        """`find_subject` gives a text and its XPath, for a page that has no learned fact about its topic."""
        shown = OwnedPage(PageView(page), learned)
        hits = {name: find(shown) for name, find in self._finders.items()}
        found = [name for name in hits if hits[name]]
        subjects = hits.pop(SUBJECT, {})
        replaced = {
            (label_key(name), scope)
            for name, own in hits.items()
            for scope in {owner.scope for owner in own} or {self._scopes.get(name, "page")}
        }
        replaced.update((label_key(name), "page") for name, label in self._labels.items() if label.rules)
        facts = [fact for fact in learned if not self._is_replaced(fact, replaced)]
        # A taught fact takes its subject, section and numbers from a learned one of the same owner.
        models = {owner_of(fact): fact for fact in reversed(learned)}

        def topic() -> Fact:
            own = models.get(THE_PAGE)
            subject, xpath = (own.subject, own.subject_xpath) if own else find_subject(page)
            return Fact(subject, "", "", 1, "", subject_xpath=xpath)

        for name, own in hits.items():
            for owner, values in own.items():
                facts += _facts(page, name, values, models.get(owner) or topic())
        for name, label in self._labels.items():
            if read := label.hits(shown.view):
                facts, found = with_labelled(shown.view, facts, name, read, topic()), [*found, name]
        order = {owner: place for place, owner in enumerate(dict.fromkeys(map(owner_of, learned + facts)))}
        if len(order) > 1:
            facts.sort(key=lambda fact: order[owner_of(fact)])
        for name, group in self._groups.items():
            if rows := group.rows(shown.view):
                facts, found = with_group(shown.view, facts, name, rows, topic()), [*found, name]
        return Corrected([_with_subject(page, fact, subjects) for fact in facts], found)

    def _is_replaced(self, fact: Fact, replaced: set[tuple[str, Scope]]) -> bool:
        names = (fact.predicate, self._renamed(fact.predicate) or "")
        return any((label_key(name), owner_of(fact).scope) in replaced for name in names)


class SelectorFinder:
    """A match inside an item or a record is that one's, and any other the page's."""

    def __init__(self, pointer: Pointer) -> None:
        self._select = pointer.compile()
        self._cut = Cut((pointer.attribute or "").lower())

    def __call__(self, page: OwnedPage) -> Values:
        found: Values = defaultdict(list)
        selected = self._select(page.page.root)
        for match in selected if isinstance(selected, list) else [selected]:
            for value in self._values(page.view, match):
                if value.text:
                    found[page.owner(value.element)].append(value)
        return dict(found)

    def _values(self, view: PageView, match: Any) -> Sequence[Value]:
        if isinstance(match, _Element):
            values = cut_element(self._cut, view, match)
            if self._cut.attribute:
                return values
            # A title or a script is not shown, and may be meant all the same.
            whole = [Value(join_pieces(value.pieces), match, value.pieces) for value in values]
            return whole or [Value(" ".join("".join(match.itertext()).split()), match)]
        parent = match.getparent() if hasattr(match, "getparent") else None
        if parent is not None and match.is_attribute:
            return cut_element(Cut(match.attrname), view, parent)
        parent = parent.getparent() if parent is not None and match.is_tail else parent
        text = f"{match:.15g}" if isinstance(match, float) else str(match)
        return [] if text == "nan" else [Value(" ".join(text.split()), view.page.root if parent is None else parent)]


def _facts(page: Page, name: str, values: Sequence[Value], model: Fact) -> Iterator[Fact]:
    for value, source in {value.text: value for value in values}.items():
        links = {piece.part.link for piece in source.pieces}
        link = page.link_target(links.pop() or "") if len(links) == 1 else None
        yield Fact(
            subject=model.subject,
            predicate=name,
            object=value,
            confidence=1.0,
            xpath=page.xpath(source.element),
            section=() if model.record is None else model.section,
            object_url=value if not source.pieces and value.startswith(("http://", "https://")) else link,
            item=model.item,
            subject_xpath=model.subject_xpath,
            basis="taught",
            record=model.record,
        )


def _with_subject(page: Page, fact: Fact, subjects: Values) -> Fact:
    if not (hits := subjects.get(THE_PAGE if fact.item is None else Owner("item", fact.item))):
        return fact
    return replace(fact, subject=hits[0].text, subject_xpath=page.xpath(hits[0].element))
