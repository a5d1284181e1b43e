"""How far what rules find on a page is from its marks."""

from openceres.extract.induce.marks import Marked, Owner
from openceres.extract.wrapper.running import Found
from openceres.page.text import label_key


def errors(marked: Marked, found: Found) -> float:
    """The weight of the marks that are not given, and the number of values that are not marked."""
    wanted, given = wanted_of(marked), given_by(found)
    return sum(weight for key, weight in wanted.items() if key not in given) + len(given - wanted.keys())


def wanted_of(owner: Owner, kind: str | None = None) -> dict[tuple[object, ...], float]:
    own: dict[tuple[object, ...], float] = {
        (
            kind,
            label_key(mark.predicate.name),
            mark.predicate.relation,
            mark.text,
            mark.predicate.is_believed,
        ): mark.weight
        for mark in owner.marks
    }
    for row in owner.rows:
        own |= wanted_of(row, row.kind)
    return own


def given_by(found: Found) -> set[tuple[object, ...]]:
    own: set[tuple[object, ...]] = {
        (found.kind, label_key(hit.predicate.name), hit.predicate.relation, hit.value.text, hit.predicate.is_believed)
        for hit in found.hits
    }
    return own.union(*map(given_by, found.rows))
