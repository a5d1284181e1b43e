"""Finds the strings that a site shows where it has no value."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from openceres.detail.full.pairs import is_linked
from openceres.detail.full.strings import has_digit, has_letter, width
from openceres.detail.method import Pair

# Marks that mean "no value" in the text of any language.
_UNIVERSAL = frozenset({"n/a", "n.a.", "tba", "tbd", "null", "undefined", "?", "??", "???"})


def is_blank(value: str) -> bool:
    return len(value) < 10 and value.lower() in _UNIVERSAL


def find_placeholders(pairs: Sequence[Pair]) -> dict[str, list[str]]:
    """By label. A placeholder recurs and is unlike the label's other values, in form or by recurring at all."""
    by_label: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        by_label[pair.label].append(pair)
    odd_under: dict[str, set[str]] = defaultdict(set)
    stock: dict[str, set[str]] = defaultdict(set)
    for label, members in by_label.items():
        for value, is_stock in _odd_values(members):
            odd_under[value].add(label)
            if is_stock:
                stock[label].add(value)
    everywhere = {value for value, labels in odd_under.items() if len(labels) > 1}
    found = {label: stock[label] | everywhere & {p.value for p in members} for label, members in by_label.items()}
    return {label: sorted(values) for label, values in found.items() if values}


def _odd_values(members: Sequence[Pair]) -> list[tuple[str, bool]]:
    """The values that stand alone and out of kind, each with whether it is a stock sentence among unique texts."""
    per_page = Counter(pair.page for pair in members)
    counts = Counter(pair.value for pair in members)
    accompanied = {pair.value for pair in members if per_page[pair.page] > 1}
    linked = {pair.value for pair in members if is_linked(pair)}
    numeric = sum(count for value, count in counts.items() if has_digit(value))
    links = sum(counts[value] for value in linked)
    odd = []
    for value, count in counts.items():
        others = len(members) - count
        if others < 2 or value in accompanied or value in linked or has_digit(value) or not has_letter(value):
            continue
        unique = count > 1 and others > 2 and len(counts) - 1 >= 0.9 * others
        is_stock = unique and width(value) > 25 and count >= 0.05 * len(members)
        if is_stock or numeric >= 0.8 * others or links >= 0.9 * others:
            odd.append((value, is_stock))
    return odd
