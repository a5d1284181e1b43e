"""A site file's rules to drop, rename and relate predicates."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from openceres.page.fact import Fact
from openceres.page.strings import stock_text
from openceres.page.text import label_key, strip_colon
from openceres.site.page_types import type_key
from openceres.site.settings import DropRule, ExtractSwitches, FactRule, Holder, PredicateRules


class Place(NamedTuple):
    """Where a fact stands. `page_types` are the names of its page's type."""

    section: Sequence[str] = ()
    of: Holder = "topic"
    page_types: Sequence[str] = ()

    @classmethod
    def of_fact(cls, fact: Fact, page_types: Sequence[str]) -> "Place":
        return cls(fact.section, holder(fact.item, fact.record), page_types)

    def meets(self, rule: FactRule) -> bool:
        """In a rule's section, `0` stands for any number."""
        headings = (label_key(text) for own in self.section for text in (own, stock_text(own)))
        return (
            rule.of in (None, self.of)
            and (not rule.page_type or type_key(rule.page_type) in map(type_key, self.page_types))
            and (rule.section is None or (label_key(rule.section) in headings if rule.section else not self.section))
        )


class Rules:
    """What a name in a rule means depends on the `labels` that the site is known to have.

    It means any spelling of it, unless the site has several and this is one of them. It may mean a new name from
    `rename`, but drops no facts by that name if the site has such a label of its own.
    """

    def __init__(self, rules: PredicateRules, labels: Iterable[str] = ()) -> None:
        self._rules = rules
        self.conditions = [rule for rule in rules.drop if not rule.is_plain]
        names = {*rules.rename, *rules.relations, *(rule.label for rule in (*rules.drop, *rules.names) if rule.label)}
        self._keys = set(map(label_key, names))
        self.labels = set(filter(self.concerns, labels))
        spellings = Counter(map(label_key, self.labels))
        self._exact = {
            name for name in map(strip_colon, names) if name in self.labels and spellings[label_key(name)] > 1
        }
        self._own = spellings.keys() & map(
            label_key, [*rules.rename.values(), *(own.name or "" for own in rules.names)]
        )
        self._predicates: dict[str, str | None] = {}

    @property
    def reading(self) -> list[list[str]]:
        """Equal for two sets of labels under which the rules mean the same."""
        return [sorted(self._exact), sorted(self._own)]

    def concerns(self, label: str) -> bool:
        return bool(self._keys) and label_key(label) in self._keys

    def published_as(self, fact: Fact, page_types: Sequence[str]) -> tuple[str, str | None] | None:
        """The predicate and the relation, or None for a fact that is dropped."""
        label = fact.predicate
        if (name := self.predicate(label)) is None:
            return None
        if not (self.conditions or self._rules.names):
            return name, self._relation(label, name) or fact.relation
        place = Place.of_fact(fact, page_types)
        name, relation = self.names(label, place)
        return None if self.drops(label, fact.object, place) else (name, relation or fact.relation)

    def predicate(self, label: str) -> str | None:
        """Where no rule for its place names it. None for a label that is dropped everywhere."""
        if label not in self._predicates:
            name = self._look_up(self._rules.rename, label) or label
            is_dropped = any(rule.is_plain and self._drops_label(rule, label, name) for rule in self._rules.drop)
            self._predicates[label] = None if is_dropped else name
        return self._predicates[label]

    def names(self, label: str, place: Place) -> tuple[str, str | None]:
        """The predicate and the relation that the rules give, whether they drop it or not."""
        own = [rule for rule in self._rules.names if self._means(rule.label or "", label) and place.meets(rule)]
        name = next((rule.name for rule in own if rule.name), None) or self._look_up(self._rules.rename, label) or label
        return name, next((rule.relation for rule in own if rule.relation), None) or self._relation(label, name)

    def drops(self, label: str, value: str, place: Place) -> bool:
        if (name := self.predicate(label)) is None:
            return True
        own = self.names(label, place)[0] if self._rules.names else name
        return any(
            (not rule.label or self._drops_label(rule, label, own))
            and place.meets(rule)
            and (not rule.value or rule.value == value or re.fullmatch(rule.value, value, re.IGNORECASE))
            for rule in (self.conditions if own == name else self._rules.drop)
        )

    def _relation(self, label: str, predicate: str) -> str | None:
        return self._look_up(self._rules.relations, label) or self._look_up(self._rules.relations, predicate)

    def _drops_label(self, rule: DropRule, label: str, name: str) -> bool:
        given = rule.label or ""
        return self._means(given, label) or (label_key(given) not in self._own and self._means(given, name))

    def _look_up(self, names: Mapping[str, str], label: str) -> str | None:
        return names.get(label) or next((name for given, name in names.items() if self._means(given, label)), None)

    def _means(self, given: str, label: str) -> bool:
        given = strip_colon(given)
        return given == label if given in self._exact else label_key(given) == label_key(label)


def holder(item: int | None, record: int | None) -> Holder:
    return "records" if record is not None else "topic" if item is None else "items"


def is_wanted(fact: Fact, switches: ExtractSwitches) -> bool:
    if fact.item is not None:
        return switches.listings
    if fact.record is not None:
        return switches.records and (switches.markup or fact.basis != "markup")
    return {"markup": switches.markup, "inferred": switches.bare_values}.get(fact.basis, True)
