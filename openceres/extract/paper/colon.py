"""`--method colon`, section 5.1's baseline: a candidate predicate that ends in a colon takes its closest object."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from openceres.extract.method import (
    Alignment,
    Candidates,
    Example,
    Extractor,
    MethodOptions,
    SamplePage,
    Topic,
    Trained,
)
from openceres.extract.paper.candidates import candidate_pairs, page_candidates, site_frequencies
from openceres.extract.paper.facts import FORMAT, check_format, fact_of
from openceres.extract.paper.layout import boxes_of, distance
from openceres.extract.paper.supervision import annotate
from openceres.extract.paper.topics import guess_name
from openceres.extract.seed_index import SeedIndex
from openceres.page.box import Box
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.page.text import COLONS


class ColonMethod:
    """It learns only the site's string frequencies and, where there are seeds, the place of the topic's name."""

    def __init__(self, options: MethodOptions) -> None:
        """None of the options bears on it."""

    def candidates(self, sample: Sequence[SamplePage]) -> Candidates:
        return Candidates(candidate_pairs(sample))

    def align(self, sample: Sequence[SamplePage], candidates: Candidates, seeds: SeedIndex) -> Alignment:
        return Alignment([page.topic for page in annotate(sample, seeds)], [])

    def propagate(self, sample: Sequence[SamplePage], candidates: Candidates, alignment: Alignment) -> list[Example]:
        return []

    def train(
        self,
        sample: Sequence[SamplePage],
        candidates: Candidates,
        topics: Sequence[Topic],
        labels: Sequence[Example],
        seeds: SeedIndex,
    ) -> Trained:
        pages = {sampled.page.name: sampled.page for sampled in sample}
        named = ((pages[topic.page], topic.field) for topic in topics if topic.field is not None)
        paths = Counter(page.xpath(page.fields[index].node.element) for page, index in named)
        model = {
            "format": FORMAT,
            "frequencies": {text: n for text, n in sorted(site_frequencies(pages.values()).items()) if n > 1},
            "name_paths": sorted(paths, key=lambda path: (-paths[path], path)),
        }
        return Trained(model)

    def extractor(self, model: Mapping[str, Any]) -> Extractor:
        return _ColonExtractor(model)


class _ColonExtractor:
    """Extraction has no browser, so right and below are those of the estimated layout."""

    def __init__(self, model: Mapping[str, Any]) -> None:
        check_format(model)
        self._frequencies: dict[str, int] = model["frequencies"]
        self._name_paths: list[str] = model["name_paths"]

    def extract(self, page: Page) -> list[Fact]:
        boxes = boxes_of(SamplePage(page))
        objects = defaultdict(list)
        for label, value in page_candidates(page, boxes, self._frequencies):
            if page.fields[label].text[-1] in COLONS and _is_right_or_below(boxes[label], boxes[value]):
                objects[label].append((distance(boxes[label], boxes[value]), value))
        if not objects:
            return []
        name = self._name(page)
        closest = sorted((min(values)[1], label) for label, values in objects.items())
        return [fact_of(page, name, page.fields[label].text, label, value, 1.0) for value, label in closest]

    def unfamiliar_labels(self, page: Page) -> set[str]:
        return set()

    def _name(self, page: Page) -> int:
        if self._name_paths:
            first_at = {page.xpath(field.node.element): field.index for field in reversed(page.fields)}
            for path in self._name_paths:
                if path in first_at:
                    return first_at[path]
        return guess_name(page, self._frequencies)


def _is_right_or_below(label: Box, value: Box) -> bool:
    return value.top >= label.bottom or (value.bottom > label.top and value.left >= label.right)
