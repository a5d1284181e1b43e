"""Lets the seeds name values that have no label, and find those that the model passed over."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from openceres.extract.learn.seed_columns import SeedColumns
from openceres.extract.template.sample import AlignedSample
from openceres.extract.wrapper.reading import PageResult, link_of
from openceres.page.fact import Fact, Stated
from openceres.page.strings import trim

# One agreement may be chance.
_FEWEST_PAGES = 2


def add_seeded_values(sample: AlignedSample, results: Sequence[PageResult], columns: SeedColumns) -> None:
    named: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for page, result in enumerate(results):
        for fact in filter(_is_bare, result.facts):
            named[fact.predicate].append((page, fact.object))
    matches = columns.match(named)
    for result in results:
        for position, fact in enumerate(result.facts):
            if _is_bare(fact) and (match := matches.get(fact.predicate)):
                confidence = max(fact.confidence, _confidence(match.pages))
                result.facts[position] = replace(
                    fact, predicate=match.predicate, relation=match.predicate, confidence=confidence
                )
    _add_unmarked(sample, results, columns, {match.predicate for match in matches.values()})


def _add_unmarked(sample: AlignedSample, results: Sequence[PageResult], columns: SeedColumns, found: set[str]) -> None:
    places = defaultdict(list)
    for number, (text, result) in enumerate(zip(sample.texts, results, strict=True)):
        for piece in text.pieces:
            if sample.constancy(piece) < 1 and piece.text != result.subject:
                places[piece.part.place].append((number, piece))
    # A place with many texts on a page is a menu or a list of other things, and would agree by chance.
    single = {place: own for place, own in places.items() if len(own) <= len(results)}
    matches = columns.match({place: [(page, trim(piece.text)) for page, piece in own] for place, own in single.items()})
    for place, match in sorted(matches.items(), key=lambda entry: -entry[1].pages):
        if match.predicate not in found and match.pages >= _FEWEST_PAGES:
            found.add(match.predicate)
            for number, piece in single[place]:
                page, result, value = sample.pages[number], results[number], trim(piece.text)
                fact = Fact(
                    result.subject, match.predicate, value, _confidence(match.pages), page.xpath(piece.part.element)
                )
                link, stated = link_of(page, value, [piece]), Stated(None, value)
                result.facts.append(
                    replace(fact, object_url=link, relation=match.predicate, basis="inferred", stated=stated)
                )


def _is_bare(fact: Fact) -> bool:
    return fact.basis == "inferred" and fact.item is fact.record is None


def _confidence(agreeing_pages: int) -> float:
    return round(agreeing_pages / (agreeing_pages + 1), 3)
