"""Corrects the model's marks of a sample by what is published of its pages."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from openceres.extract.evidence.published import Comparer, Comparison, Placed, placed
from openceres.extract.induce.locating import Locator
from openceres.extract.induce.marks import Marked, SampleView
from openceres.extract.method import Published
from openceres.extract.wrapper.reading import PageResult
from openceres.page.fact import Fact

# A published fact outvotes this many of the model's marks.
_WEIGHT = 4.0

Field = tuple[bool, bool, str]


def marks_with_evidence(
    views: Sequence[SampleView], results: Sequence[PageResult], published: Mapping[str, Published]
) -> list[Marked]:
    """`results` are the model's, for each view. `published` goes by the pages' names."""
    pages = []
    for view, result in zip(views, results, strict=True):
        locator = Locator(view)
        read, subject = placed(locator, result.facts), locator.subject(result.subject, result.subject_xpath)
        comparison = Comparison(others=read)
        if earlier := published.get(view.page.name):
            comparer = Comparer(locator, earlier)
            comparison, known = comparer.compare(read), comparer.subject()
            if known:
                subject = subject if subject and subject.text == known.text else known
                subject.weight = _WEIGHT
        for _, mark in comparison.shown:
            mark.weight = _WEIGHT
        pages.append((locator, subject, comparison))
    names = _published_names([comparison for _, _, comparison in pages])
    return [
        locator.marked(subject, _in_order([*comparison.shown, *_added(locator, comparison, names)]))
        for locator, subject, comparison in pages
    ]


def _field(fact: Fact) -> Field:
    return fact.item is None, fact.record is None, fact.predicate


def _published_names(comparisons: Sequence[Comparison]) -> dict[Field, Fact]:
    """The model names a bare value by its markup, so a redesign would rename it. New pages take the old name too."""
    votes: dict[Field, Counter[str]] = defaultdict(Counter)
    examples = {}
    for comparison in comparisons:
        for read, old in comparison.renamed:
            votes[_field(read)][old.predicate] += 1
            examples[_field(read), old.predicate] = old
    shown = Counter(_field(own.fact) for comparison in comparisons for own in comparison.shown)
    best = {field: counts.most_common(1)[0] for field, counts in votes.items()}
    return {field: examples[field, name] for field, (name, count) in best.items() if count > shown[field]}


def _added(locator: Locator, comparison: Comparison, names: Mapping[Field, Fact]) -> Iterator[Placed]:
    """A field whose published values are still there gains no value at another place, such as a related thing's."""
    places: dict[tuple[object, str], set[object]] = defaultdict(set)
    for own in comparison.shown:
        places[own.owner, own.fact.predicate].add(_place(own))
    for own in comparison.others:
        if own.fact.basis == "inferred" and (old := names.get(_field(own.fact))):
            stated = own.fact.stated and own.fact.stated._replace(relation=old.stated and old.stated.relation)
            fact = replace(own.fact, predicate=old.predicate, relation=old.relation, stated=stated)
            own = Placed(fact, locator.marked_as(fact, own.mark))
        if _place(own) in (places.get((own.owner, own.fact.predicate)) or [_place(own)]):
            yield own


def _place(own: Placed) -> object:
    """That of the label, or of the value's block."""
    mark = own.mark
    return mark.label[0].part.place if mark.label else mark.pieces[0].block.place if mark.pieces else mark.element


def _in_order(marks: Sequence[Placed]) -> list[Placed]:
    return sorted(marks, key=lambda own: own.mark.pieces[0].index if own.mark.pieces else 10**9)
