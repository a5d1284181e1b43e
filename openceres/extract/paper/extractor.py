"""Applies a trained Ceres model to a page. It reads the DOM alone."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from openceres.extract.paper.classifier import Classifier
from openceres.extract.paper.facts import check_format, fact_of
from openceres.extract.paper.features import feature_groups
from openceres.extract.template.clustering import Templates, signature
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.page.text import COLONS, strip_colon

OTHER, NAME, FIRST_PREDICATE = range(3)

_LEAST_CONFIDENCE = 0.1
_LONGEST_LABEL = 40


class Classified(NamedTuple):
    field: int
    predicate: str
    confidence: float


class TemplateExtractor:
    def __init__(self, model: Mapping[str, Any], relations: Mapping[str, str]) -> None:
        self._predicates: list[str] = model["predicates"]
        self._closed: bool = model["closed"]
        self._on_page = frozenset(() if self._closed else self._predicates)
        self._frequent = frozenset(model["frequent"])
        self._classifier = Classifier(model["classifier"])
        self._relations = relations

    def classify(self, page: Page) -> tuple[int | None, list[Classified]]:
        """The field most likely to name the topic, and every other field's likeliest predicate."""
        groups = feature_groups(page, self._frequent, self._on_page)
        if not groups:
            return None, []
        fields = list(groups)
        probabilities = self._classifier.probabilities(list(groups.values()))
        name = fields[probabilities[:, NAME].argmax()]
        of_predicates = probabilities[:, FIRST_PREDICATE:]
        best = zip(fields, of_predicates.argmax(axis=1).tolist(), of_predicates.max(axis=1).tolist(), strict=True)
        return name, [Classified(i, self._predicates[n], p) for i, n, p in best if p >= _LEAST_CONFIDENCE and i != name]

    def extract(self, page: Page) -> list[Fact]:
        name, objects = self.classify(page)
        if name is None:
            return []
        places = defaultdict(list)
        for field in page.fields:
            if field.text in self._on_page:
                places[field.text].append(field.index)
        facts = []
        for index, predicate, confidence in objects:
            label = _nearest(places[predicate], index)
            # Definition 2.1: an open predicate is a string on the page.
            if self._closed or label is not None:
                facts.append(fact_of(page, name, predicate, label, index, confidence, self._relations.get(predicate)))
        return facts


def _nearest(places: list[int], index: int) -> int | None:
    at = bisect_left(places, index)
    around = [place for place in places[max(0, at - 1) : at + 2] if place != index]
    return min(around, key=lambda place: abs(place - index), default=None)


class CeresExtractor:
    def __init__(self, model: Mapping[str, Any]) -> None:
        check_format(model)
        self._templates = Templates(tuple(int(template["core"], 16) for template in model["templates"]))
        self._extractors = [
            TemplateExtractor(template["model"], model["relations"]) if template["model"] else None
            for template in model["templates"]
        ]
        self._seen = frozenset(model["seen"])

    def extract(self, page: Page) -> list[Fact]:
        """A page of a template that had no labels gives nothing."""
        number = self._templates.nearest(signature(page))
        extractor = None if number is None else self._extractors[number]
        return extractor.extract(page) if extractor else []

    def unfamiliar_labels(self, page: Page) -> set[str]:
        return colon_labels(page) - self._seen


def colon_labels(page: Page) -> set[str]:
    texts = (field.text for field in page.fields)
    return {strip_colon(text) for text in texts if text[-1] in COLONS and len(text) <= _LONGEST_LABEL} - {""}
