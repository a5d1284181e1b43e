"""A site file's rules to drop, rename and relate predicates."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from openceres.page.fact import Fact
from openceres.page.strings import stock_text
from openceres.page.text import label_key, strip_colon
from openceres.site.page_types import type_key
from openceres.site.settings import DropRule, ExtractSwitches, Holder, PredicateRules


class Rules:
    """What a name in a rule means depends on the `labels` that the site is known to have.

    It means any spelling of it, unless the site has several and this is one of them. It may mean a new name from
    `rename`, but drops no facts by that name if the site has such a label of its own.
    """

    def __init__(self, rules: PredicateRules, labels: Iterable[str] = ()) -> None:
        self._rules = rules
        self.conditions = [rule for rule in rules.drop if not rule.is_plain]
        names = {*rules.rename, *rules.relations, *(rule.label for rule in rules.drop if rule.label)}
        self._keys = set(map(label_key, names))
        self.labels = set(filter(self.concerns, labels))
        spellings = Counter(map(label_key, self.labels))
        self._exact = {
            name for name in map(strip_colon, names) if name in self.labels and spellings[label_key(name)] > 1
        }
        self._own = spellings.keys() & map(label_key, rules.rename.values())
        self._predicates: dict[str, str | None] = {}

    @property
    def reading(self) -> list[list[str]]:
        """Equal for two sets of labels under which the rules mean the same."""
        return [sorted(self._exact), sorted(self._own)]

    def concerns(self, label: str) -> bool:
        return bool(self._keys) and label_key(label) in self._keys

    def published_as(self, fact: Fact, page_types: Sequence[str]) -> tuple[str, str | None] | None:
        """The predicate and the relation, or None for a fact that is dropped."""
        name = self.predicate(fact.predicate)
        if name is None or (self.conditions and self.drops_fact(fact, page_types)):
            return None
        return name, self.relation(fact.predicate, name) or fact.relation

    def predicate(self, label: str) -> str | None:
        """None for a label that is dropped whatever its section and value."""
        if label not in self._predicates:
            name = self.name(label)
            is_dropped = any(rule.is_plain and self._drops_label(rule, label, name) for rule in self._rules.drop)
            self._predicates[label] = None if is_dropped else name
        return self._predicates[label]

    def name(self, label: str) -> str:
        return self._look_up(self._rules.rename, label) or label

    def drops_fact(self, fact: Fact, page_types: Sequence[str]) -> bool:
        return self.drops(fact.predicate, fact.section, fact.object, holder(fact.item, fact.record), page_types)

    def drops(
        self, label: str, section: Sequence[str], value: str, of: Holder = "topic", page_types: Sequence[str] = ()
    ) -> bool:
        """`page_types` are the names of the page's type."""
        name = self.predicate(label)
        return name is None or any(
            (not rule.label or self._drops_label(rule, label, name))
            and rule.of in (None, of)
            and (not rule.page_type or type_key(rule.page_type) in map(type_key, page_types))
            and (rule.section is None or _is_under(rule.section, section))
            and (not rule.value or rule.value == value or re.fullmatch(rule.value, value, re.IGNORECASE))
            for rule in self.conditions
        )

    def relation(self, label: str, predicate: str) -> str | None:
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


def _is_under(heading: str, section: Sequence[str]) -> bool:
    """In the heading, `0` stands for any number."""
    keys = (label_key(text) for own in section for text in (own, stock_text(own)))
    return label_key(heading) in keys if heading else not section


def is_wanted(fact: Fact, switches: ExtractSwitches) -> bool:
    if fact.item is not None:
        return switches.listings
    if fact.record is not None:
        return switches.records and (switches.markup or fact.basis != "markup")
    return {"markup": switches.markup, "inferred": switches.bare_values}.get(fact.basis, True)
