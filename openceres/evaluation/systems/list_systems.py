"""Runs the list extractors on labelled pages, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from openceres.errors import InputError
from openceres.evaluation.datasets.made_up_roundups import synthetic_pages
from openceres.evaluation.scoring.list_items import score_items
from openceres.evaluation.scoring.list_nodes import NodeReport, random_labels, score_nodes
from openceres.extract.roundups.extractor import ListExtractor
from openceres.extract.roundups.finder import items_among
from openceres.extract.roundups.items import Item, LabelledPage
from openceres.extract.roundups.markuplm.saved import SavedTagger
from openceres.extract.roundups.model import ListModel
from openceres.extract.roundups.nodes import labels_above_threshold, labels_of
from openceres.extract.roundups.training import Lesson, train
from openceres.hints.lists import ListSettings

_SYNTHETIC_WEIGHT = 0.3


@dataclass(frozen=True)
class Result:
    """`false_lists` names the pages that gave items and are not lists."""

    system: str
    nodes: NodeReport
    items: dict[str, float]
    false_lists: Sequence[str] = ()


def _synthetic_lessons() -> list[Lesson]:
    return [Lesson.of(page, _SYNTHETIC_WEIGHT) for page in synthetic_pages()]


def train_from_scratch(pages: Sequence[LabelledPage]) -> ListModel:
    """How the shipped weights are made."""
    return train([*map(Lesson.of, pages), *_synthetic_lessons()])


def cross_validate(pages: Sequence[LabelledPage], folds: int) -> list[list[Item]]:
    """Each page's items, by a model trained from scratch without any page of its site."""
    with_lists = {page.site for page in pages if page.items}
    if len(with_lists) < 2:
        raise InputError("Cross-validation needs list pages of two sites or more. Leave out --folds, or label more.")
    # Sites with lists come first, so that every fold gets its share of them.
    sites = sorted({page.site for page in pages}, key=lambda site: (site not in with_lists, site))
    fold_of = {site: position % min(folds, len(with_lists)) for position, site in enumerate(sites)}
    lessons, synthetic = [Lesson.of(page) for page in pages], _synthetic_lessons()
    models = {
        fold: train([lesson for lesson in lessons if fold_of[lesson.labelled.site] != fold] + synthetic)
        for fold in set(fold_of.values())
    }
    return [items_among(each.outline, each.candidates, models[fold_of[each.labelled.site]]) for each in lessons]


def score_cross_validated(pages: Sequence[LabelledPage], folds: int) -> Result:
    return _result("Linear, cross-validated", pages, cross_validate(pages, folds))


def score_extractor(system: str, pages: Sequence[LabelledPage], settings: ListSettings) -> Result:
    extractor = ListExtractor(settings, screen=False)
    result = _result(system, pages, [extractor.items(page.page) for page in pages])
    if not settings.markuplm:
        return result
    # The paper scores what the heads say, before nodes are gathered into items.
    tagger = SavedTagger(settings.markuplm)
    nodes = score_nodes([(page, labels_above_threshold(tagger.scores(page.page))) for page in pages if page.items])
    return Result(system, nodes, result.items, result.false_lists)


def score_random(pages: Sequence[LabelledPage]) -> Result:
    random = Random(0)
    return Result("Random", score_nodes([(page, random_labels(page.page, random)) for page in pages if page.items]), {})


def _result(system: str, pages: Sequence[LabelledPage], found: Sequence[Sequence[Item]]) -> Result:
    extracted = list(zip(pages, found, strict=True))
    nodes = score_nodes([(page, labels_of(items)) for page, items in extracted])
    false_lists = [page.page.name for page, items in extracted if items and not page.items]
    return Result(system, nodes, score_items(extracted), false_lists)
