"""The default extractor: starts, then segments, then attributes, then a verdict on the page."""

from collections.abc import Sequence
from dataclasses import replace

from openceres.lists.attributes import link_candidates, review_candidates
from openceres.lists.classifier import MIN_ITEMS, may_be_list, page_features
from openceres.lists.items import Item, Offer, Passage
from openceres.lists.lines import Line, Outline, passage_of
from openceres.lists.model import ListModel
from openceres.lists.names import Heading, bare_names
from openceres.lists.segments import Segment, segment
from openceres.lists.starts import Start, candidate_starts, choose_starts
from openceres.page.document import Page

THRESHOLD = 0.5


def find_items(page: Page, model: ListModel) -> list[Item]:
    """No items for a page that is not a list."""
    if not may_be_list(page):
        return []
    outline = Outline(page)
    declared: list[str] = []
    starts = likely_starts(outline, candidate_starts(outline, declared), model)
    if len(starts) < MIN_ITEMS:
        return []
    items = read_items(outline, segment(outline, starts), model)
    [is_list] = model.page.probabilities([page_features(outline, items, declared)])
    if is_list < THRESHOLD:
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
    offers: list[tuple[Offer, ...]] = []
    for links in link_candidates(outline, segments):
        scores = model.link.probabilities([features for _, features in links])
        offers.append(tuple(link.offer(p) for (link, _), p in zip(links, scores, strict=True) if p >= THRESHOLD))
    names = bare_names([Heading(each.start.fields, _context(each)) for each in segments])
    return [
        Item(passage_of(each.start.fields, each.start.probability, name), review, links)
        for each, name, review, links in zip(segments, names, reviews, offers, strict=True)
    ]


def _paragraph(start: Start, line: Line, confidence: float) -> Passage:
    if line is not start.line:
        return passage_of(line.fields, confidence)
    rest = passage_of(line.fields[len(start.fields) :], confidence)
    text = rest.text.lstrip(" :：–—-.,")
    return replace(rest, text=line.text if text[:1].islower() and text == rest.text else text)


def _context(each: Segment) -> str:
    return " ".join(line.text for line in each.body).removeprefix(each.start.text)
