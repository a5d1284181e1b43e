"""Items as the paper sees them: labels on the text nodes of a page."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from openceres.extract.roundups.items import PRODUCT_NAME, PURCHASE_LINK, REVIEW_TEXT, Item
from openceres.extract.roundups.lines import Outline, passage_of
from openceres.extract.roundups.names import Heading, bare_names
from openceres.page.fields import Field, join_text

BEGIN = "begin"
ATTRIBUTES = (PRODUCT_NAME, REVIEW_TEXT, PURCHASE_LINK)
LABELS = (BEGIN, *ATTRIBUTES)
THRESHOLD = 0.5

# By label, the indexes of the fields that carry it. One field may carry several.
NodeLabels = Mapping[str, set[int]]
# By label, a probability for every field.
NodeScores = Mapping[str, Sequence[float]]


def labels_of(items: Sequence[Item]) -> NodeLabels:
    labels: dict[str, set[int]] = {label: set() for label in LABELS}
    for item in items:
        review = {index for paragraph in item.review for index in paragraph.fields}
        links = {index for offer in item.offers for index in offer.fields}
        labels[BEGIN].add(min([*item.name.fields, *review, *links]))
        labels[PRODUCT_NAME].update(item.name.fields)
        labels[REVIEW_TEXT] |= review
        labels[PURCHASE_LINK] |= links
    return labels


def labels_above_threshold(scores: NodeScores) -> NodeLabels:
    return {label: {index for index, p in enumerate(scores[label]) if p >= THRESHOLD} for label in LABELS}


def items_of(outline: Outline, scores: NodeScores) -> list[Item]:
    """An item runs from one `begin` to the next. A stretch with no name in it is no item."""
    fields, labels = outline.page.fields, labels_above_threshold(scores)
    begins = sorted(labels[BEGIN])

    def by_line(label: str, span: range) -> list[list[Field]]:
        marked = [fields[index] for index in span if index in labels[label]]
        rows = [list(row) for _, row in groupby(marked, lambda field: field.line)]
        return [fields[row[0].index : row[-1].index + 1] for row in rows]

    def surest(label: str, indexes: Sequence[int]) -> float:
        return max((scores[label][index] for index in indexes), default=0.0)

    spans = [span for span in map(range, begins, [*begins[1:], len(fields)]) if by_line(PRODUCT_NAME, span)]
    headings = [
        Heading(by_line(PRODUCT_NAME, span)[0], join_text(fields[span.start + 1 : span.stop])) for span in spans
    ]
    items = []
    for span, heading, name in zip(spans, headings, bare_names(headings), strict=True):
        review = [passage_of(row, surest(REVIEW_TEXT, [f.index for f in row])) for row in by_line(REVIEW_TEXT, span)]
        links = [link for link in outline.links if link.fields and link.fields.start in span]
        offers = [link.offer(p) for link in links if (p := surest(PURCHASE_LINK, link.fields)) >= THRESHOLD]
        confidence = surest(PRODUCT_NAME, [field.index for field in heading.fields])
        items.append(Item(passage_of(heading.fields, confidence, name), tuple(review), tuple(offers)))
    return items
