"""Fits the list models to labelled pages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from openceres.extract.roundups import attributes, classifier, starts
from openceres.extract.roundups.finder import likely_starts, read_items
from openceres.extract.roundups.items import LabelledPage
from openceres.extract.roundups.lines import Outline
from openceres.extract.roundups.model import Features, ListModel, Scorer
from openceres.extract.roundups.regression import Observation, fit
from openceres.extract.roundups.segments import segment
from openceres.extract.roundups.starts import Start

# A long page teaches no more than this many lines or links would, so that no one template decides the weights.
_EXAMPLES_PER_PAGE = 60
# Lists at large lack keywords, links or headings more often than labelled ones do. Copies that lack them weigh this.
_LACKING = 0.3
_FOLDS = 3
_CORRECTIONS_WEIGH = 10


@dataclass
class Lesson:
    """What one labelled page teaches. Features are the slow part, so cross-validation computes them once."""

    labelled: LabelledPage
    outline: Outline
    candidates: Sequence[Start]
    weight: float
    names: list[Observation] = field(default_factory=list)
    reviews: list[Observation] = field(default_factory=list)
    links: list[Observation] = field(default_factory=list)

    @classmethod
    def of(cls, labelled: LabelledPage, weight: float = 1.0) -> Lesson:
        outline = Outline(labelled.page)
        lesson = cls(labelled, outline, starts.candidate_starts(outline), weight)
        items = {outline.line_at(item.name.fields[-1]): item for item in labelled.items}
        # Turning a page down is the page classifier's job: a shop's product names still look like names.
        name_weight = weight if items else weight / 5
        lesson.names = [Observation(each.features, each.line.index in items, name_weight) for each in lesson.candidates]
        lesson.names += _unheaded(lesson.candidates, set(items), weight)
        known = {start.line.index: start for start in lesson.candidates}
        names = {
            line: labelled.page.fields[item.name.fields.start : item.name.fields.stop] for line, item in items.items()
        }
        segments = segment(outline, [known.get(line) or Start.at(outline, names[line]) for line in sorted(items)])
        reviews: list[tuple[Features, bool]] = []
        links: list[tuple[Features, bool]] = []
        candidates = zip(
            attributes.review_candidates(segments), attributes.link_candidates(outline, segments), strict=True
        )
        for each, (paragraphs, anchors) in zip(segments, candidates, strict=True):
            item = items[each.start.line.index]
            review = {index for paragraph in item.review for index in paragraph.fields}
            hrefs = {offer.href for offer in item.offers}
            reviews += [(features, line.fields[-1].index in review) for line, features in paragraphs]
            links += [(features, link.href in hrefs) for link, features in anchors]
        lesson.reviews, lesson.links = _weighed(reviews, weight), _weighed(links, weight)
        return lesson


def _unheaded(candidates: Sequence[Start], names: set[int], weight: float) -> list[Observation]:
    """The page again as if its names were not headings, since few labelled sites show that and many others do."""
    styles = {start.style for start in candidates if start.line.index in names and start.line.setting.level}
    plain = {"heading": False, "heading_2_or_3": False}
    return [
        Observation(start.features | plain | {emphasis: True}, start.line.index in names, weight * _LACKING / 2)
        for start in candidates
        if start.style in styles
        for emphasis in ("bold", "title_class")
    ]


def _weighed(rows: Sequence[tuple[Features, bool]], weight: float) -> list[Observation]:
    return [Observation(features, label, weight * min(1, _EXAMPLES_PER_PAGE / len(rows))) for features, label in rows]


def retrain(pages: Sequence[LabelledPage], model: ListModel) -> ListModel:
    """Every page counts for more when there are few, or the earlier weights would outweigh the corrections."""
    weight = max(1.0, _CORRECTIONS_WEIGH / len(pages))
    return train([Lesson.of(page, weight) for page in pages], prior=model)


def train(lessons: Sequence[Lesson], prior: ListModel | None = None) -> ListModel:
    """With a `prior` the weights move only as far as the lessons demand, so a few corrected pages are enough."""
    reviews = [row for lesson in lessons for row in lesson.reviews]
    links = [row for lesson in lessons for row in lesson.links]
    model = ListModel(
        page=Scorer(bias=0, weights={}),
        name=_fit_names(lessons, prior),
        review=fit(reviews, attributes.REVIEW_SIGNS, prior.review if prior else None),
        link=fit(links, attributes.LINK_SIGNS, prior.link if prior else None),
    )
    # Unless it is meant for these sites, the page classifier has to know how names score on an unseen one.
    pages = []
    sites = sorted({lesson.labelled.site for lesson in lessons})
    for fold in range(_FOLDS):
        unseen = set(sites[fold::_FOLDS])
        others = [lesson for lesson in lessons if lesson.labelled.site not in unseen]
        trial = model if prior else model.model_copy(update={"name": _fit_names(others, None)})
        pages += [row for each in lessons if each.labelled.site in unseen for row in _page_examples(each, trial)]
    return model.model_copy(update={"page": fit(pages, classifier.SIGNS, prior.page if prior else None, spread=2)})


def _fit_names(lessons: Sequence[Lesson], prior: ListModel | None) -> Scorer:
    return fit(
        [row for lesson in lessons for row in lesson.names], starts.SIGNS, prior.name if prior else None, spread=0.7
    )


def _page_examples(lesson: Lesson, model: ListModel) -> list[Observation]:
    found = likely_starts(lesson.outline, lesson.candidates, model)
    if len(found) < classifier.MIN_ITEMS:
        return []
    items = read_items(lesson.outline, segment(lesson.outline, found), model)
    features = classifier.page_features(lesson.outline, items)
    if not lesson.labelled.items:
        return [Observation(features, False, lesson.weight)]
    return [Observation(features, True, lesson.weight)] + [
        Observation({**features, **dict.fromkeys(absent, 0.0)}, True, lesson.weight * _LACKING)
        for absent in (classifier.HEADLINE_FEATURES, classifier.LINK_FEATURES)
    ]
