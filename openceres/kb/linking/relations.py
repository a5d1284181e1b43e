"""Groups the predicates whose values agree on shared entities, and names each group."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Predicate(NamedTuple):
    """`stem` is equal for a label's singular and plural. `relation` is what the site's own run gave it."""

    site: str
    label: str
    stem: str
    relation: str | None


def shared_relations(predicates: Sequence[Predicate], matches: Iterable[Sequence[str]]) -> list[tuple[str, str, str]]:
    """The site, label and new relation of predicates that had none.

    `matches` are a site and its label, and another site and its label, the best attested first.
    """
    by_name = {(predicate.site, predicate.label): predicate for predicate in predicates}
    groups = {predicate: [predicate] for predicate in predicates}

    def join(one: Predicate, other: Predicate) -> None:
        joined = groups[one] + groups[other]
        groups.update(dict.fromkeys(joined, joined))

    alike: dict[object, list[Predicate]] = defaultdict(list)
    for predicate in predicates:
        alike[predicate.relation or (predicate.site, predicate.stem)].append(predicate)
    for group in alike.values():
        groups.update(dict.fromkeys(group, group))
    matched: set[Predicate] = set()
    for site, label, other_site, other_label in matches:
        one, other = by_name[site, label], by_name[other_site, other_label]
        if groups[one] is not groups[other] and _may_join(groups[one], groups[other]):
            join(one, other)
            matched.update(groups[one])
    return [(found.site, found.label, _name(groups[found])) for found in sorted(matched) if not found.relation]


def _may_join(group: list[Predicate], other: list[Predicate]) -> bool:
    """A site that has two predicates means two things by them, even where their values agree."""
    relations = {predicate.relation for predicate in (*group, *other)} - {None}
    return len(relations) < 2 and {predicate.site for predicate in group}.isdisjoint(found.site for found in other)


def _name(group: list[Predicate]) -> str:
    """A member's relation, else the shortest label in the style of schema.org."""
    if relation := next((predicate.relation for predicate in group if predicate.relation), None):
        return relation
    label = min((predicate.label for predicate in group), key=lambda label: (len(label), label))
    first, *others = re.sub(r"[\s!-/:-@[-`{-~]+", " ", label).split() or [label]
    return (first.lower() if first.isupper() else first[0].lower() + first[1:]) + "".join(map(str.capitalize, others))
