"""Finds the strings that a site shows where it has no value."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from openceres.extract.full.pairs import is_linked
from openceres.extract.full.strings import has_digit, has_letter, width
from openceres.extract.method import Pair

# Marks for "no value" that sites use whatever their language.
_UNIVERSAL = frozenset({"n/a", "n.a.", "tba", "tbd", "null", "undefined", "unknown", "?", "??", "???"})


def is_blank(value: str) -> bool:
    return len(value) < 10 and value.lower() in _UNIVERSAL


def find_placeholders(pairs: Sequence[Pair]) -> dict[str, list[str]]:
    """By label. A placeholder is unlike the other values, and is a stock sentence or serves unrelated labels."""
    by_label: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        by_label[pair.label].append(pair)
    values = {label: {pair.value for pair in members} for label, members in by_label.items()}
    # Under a label with a few values, such as yes and no, each of them says something.
    varied = {label: texts for label, texts in values.items() if len(texts) > 2}
    found: dict[str, set[str]] = defaultdict(set)
    for label, members in by_label.items():
        for value, is_stock in _odd_values(members):
            others = [other for other, texts in varied.items() if value in texts and texts & values[label] == {value}]
            for served in (label, *others) if is_stock or set(others) - {label} else ():
                found[served].add(value)
    return {label: sorted(texts) for label, texts in found.items()}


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
