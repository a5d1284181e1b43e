"""A site file's rules to drop, rename and relate predicates. Each may name the page's label or its new name."""

import re
from collections.abc import Sequence

from openceres.page.text import match_key
from openceres.site.settings import DropRule, PredicateRules


class Rules:
    def __init__(self, rules: PredicateRules) -> None:
        self._drop = {match_key(rule.label or "") for rule in rules.drop if rule.is_plain}
        self.conditions = [rule for rule in rules.drop if not rule.is_plain]
        self._rename = {match_key(label): name for label, name in rules.rename.items()}
        self._relations = {match_key(label): name for label, name in rules.relations.items()}

    def predicate(self, label: str) -> str | None:
        """None for a label that is dropped whatever its section and value."""
        name = self._rename.get(match_key(label), label) if self._rename else label
        return None if self._drop and not self._drop.isdisjoint((match_key(label), match_key(name))) else name

    def drops(self, label: str, section: Sequence[str], value: str) -> bool:
        name = self.predicate(label)
        return name is None or any(_applies(rule, (label, name), section, value) for rule in self.conditions)

    def relation(self, label: str, predicate: str) -> str | None:
        if not self._relations:
            return None
        return self._relations.get(match_key(label)) or self._relations.get(match_key(predicate))


def _applies(rule: DropRule, names: Sequence[str], section: Sequence[str], value: str) -> bool:
    return (
        (not rule.label or match_key(rule.label) in map(match_key, names))
        and (not rule.section or match_key(rule.section) in map(match_key, section))
        and (not rule.value or rule.value == value or re.fullmatch(rule.value, value, re.IGNORECASE) is not None)
    )
