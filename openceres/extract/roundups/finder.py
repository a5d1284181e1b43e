"""The default extractor: starts, then segments, then attributes, then a verdict on the page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from openceres.extract.roundups.attributes import link_candidates, review_candidates
from openceres.extract.roundups.classifier import is_list
from openceres.extract.roundups.declared import as_declared, declared_in
from openceres.extract.roundups.items import Item, Offer, Passage
from openceres.extract.roundups.lines import Line, Link, Outline, passage_of
from openceres.extract.roundups.model import Features, ListModel
from openceres.extract.roundups.names import Heading, bare_names
from openceres.extract.roundups.segments import Segment, segment
from openceres.extract.roundups.start_choice import choose_starts
from openceres.extract.roundups.starts import Start

THRESHOLD = 0.5


def items_among(outline: Outline, candidates: Sequence[Start], model: ListModel) -> list[Item]:
    """No items for a page that is not a list. On one that is, every item is more likely than not."""
    items = read_items(outline, segment(outline, likely_starts(outline, candidates, model)), model)
    if not is_list(outline, items, model):
        return []
    return [replace(item, name=replace(item.name, confidence=0.5 + item.name.confidence / 2)) for item in items]


def likely_starts(outline: Outline, candidates: Sequence[Start], model: ListModel) -> list[Start]:
    probabilities = model.name.probabilities([start.features for start in candidates])
    for start, probability in zip(candidates, probabilities, strict=True):
        start.probability = probability
    return choose_starts(outline, candidates)


def read_items(outline: Outline, segments: Sequence[Segment], model: ListModel) -> list[Item]:
    reviews: list[tuple[Passage, ...]] = []
    for each, lines in zip(segments, review_candidates(segments), strict=True):
        scores = model.review.probabilities([features for _, features in lines])
        kept = [(line, score) for (line, _), score in zip(lines, scores, strict=True) if score >= THRESHOLD]
        reviews.append(tuple(_paragraph(each.start, line, score) for line, score in kept))
    offers = [
        tuple(_offers(outline, each.start, links, model))
        for each, links in zip(segments, link_candidates(outline, segments), strict=True)
    ]
    names = bare_names([Heading(each.start.fields, _context(each)) for each in segments])
    names = as_declared(names, outline.declared)
    return [
        Item(passage_of(each.start.fields, each.start.probability, name), review, links)
        for each, name, review, links in zip(segments, names, reviews, offers, strict=True)
    ]


def _offers(
    outline: Outline, start: Start, links: Sequence[tuple[Link, Features]], model: ListModel
) -> Iterator[Offer]:
    product = declared_in(start.text, outline.declared)
    scores = model.link.probabilities([features for _, features in links])
    for (link, _), score in zip(links, scores, strict=True):
        if product and outline.page.resolve(link.href) in product.urls:
            yield link.offer()
        elif score >= THRESHOLD:
            yield link.offer(score)


def _paragraph(start: Start, line: Line, confidence: float) -> Passage:
    if line is not start.line:
        return passage_of(line.fields, confidence)
    rest = passage_of(line.fields[start.fields[-1].index + 1 - line.fields[0].index :], confidence)
    text = rest.text.lstrip(" :：–—-.,")
    return replace(rest, text=line.text if text[:1].islower() and text == rest.text else text)


def _context(each: Segment) -> str:
    return " ".join(line.text for line in each.body).removeprefix(each.start.text)
