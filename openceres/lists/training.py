"""Fits the list models to labelled pages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from sklearn.linear_model import LogisticRegression

from openceres.lists.attributes import link_candidates, review_candidates
from openceres.lists.classifier import MIN_ITEMS, page_features
from openceres.lists.finder import likely_starts, read_items
from openceres.lists.items import LabelledPage
from openceres.lists.lines import Outline
from openceres.lists.model import Features, ListModel, Scorer
from openceres.lists.segments import segment
from openceres.lists.starts import Start, candidate_starts
from openceres.page.fields import join_text

Examples = list[tuple[Features, bool]]


@dataclass
class Lesson:
    """What one labelled page teaches. Features are the slow part, so cross-validation computes them once."""

    labelled: LabelledPage
    outline: Outline
    declared: Sequence[str]
    candidates: Sequence[Start]
    names: Examples = field(default_factory=list)
    reviews: Examples = field(default_factory=list)
    links: Examples = field(default_factory=list)

    @classmethod
    def of(cls, labelled: LabelledPage) -> Lesson:
        outline, declared = Outline(labelled.page), []
        lesson = cls(labelled, outline, declared, candidate_starts(outline, declared))
        items = {outline.line_at(item.name.fields.start): item for item in labelled.items}
        lesson.names = [(start.features, start.line.index in items) for start in lesson.candidates]
        known = {start.line.index: start for start in lesson.candidates}
        lines = [outline.lines[index] for index in sorted(items)]
        starts = [
            known.get(line.index) or Start(line, line.fields, join_text(line.fields), line.style) for line in lines
        ]
        segments = segment(outline, starts)
        for each, paragraphs, links in zip(
            segments, review_candidates(segments), link_candidates(outline, segments), strict=True
        ):
            item = items[each.start.line.index]
            review = {index for paragraph in item.review for index in paragraph.fields}
            hrefs = {offer.href for offer in item.offers}
            lesson.reviews += [(features, line.fields[-1].index in review) for line, features in paragraphs]
            lesson.links += [(features, link.href in hrefs) for link, features in links]
        return lesson


def train(lessons: Sequence[Lesson]) -> ListModel:
    model = ListModel(
        page=Scorer(bias=0, weights={}),
        name=_fit([lesson.names for lesson in lessons], 1.0),
        review=_fit([lesson.reviews for lesson in lessons], 1.0),
        link=_fit([lesson.links for lesson in lessons], 1.0),
    )
    return model.model_copy(update={"page": _fit([_page_example(lesson, model) for lesson in lessons], 3.0)})


def _page_example(lesson: Lesson, model: ListModel) -> Examples:
    starts = likely_starts(lesson.outline, lesson.candidates, model)
    if len(starts) < MIN_ITEMS:
        return []
    items = read_items(lesson.outline, segment(lesson.outline, starts), model)
    return [(page_features(lesson.outline, items, lesson.declared), bool(lesson.labelled.items))]


def _fit(pages: Sequence[Examples], strength: float) -> Scorer:
    examples = [example for page in pages for example in page]
    names = sorted(examples[0][0])
    rows = np.array([[features[name] for name in names] for features, _ in examples], dtype=float)
    fitted = LogisticRegression(C=strength, solver="newton-cholesky").fit(rows, [label for _, label in examples])
    weights = {name: round(float(weight), 3) for name, weight in zip(names, fitted.coef_[0], strict=True)}
    return Scorer(bias=round(float(fitted.intercept_[0]), 3), weights=weights)
