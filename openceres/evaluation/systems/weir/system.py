"""WEIR from end to end, over the sites of one domain."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from openceres.evaluation.datasets.detail import LabelledSite
from openceres.evaluation.scoring.triples import Extractions
from openceres.evaluation.systems.weir.distances import MIN_SHARED_ENTITIES, column_distances
from openceres.evaluation.systems.weir.integration import integrate
from openceres.evaluation.systems.weir.rules import Column, WeirRule, apply_rules, columns_of, label_of
from openceres.extract.paper.candidates import site_frequencies
from openceres.extract.paper.facts import fact_of
from openceres.extract.paper.mentions import without_qualifier
from openceres.extract.paper.topics import guess_name
from openceres.extract.template.sampling import shuffled
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.page.text import match_key

MAX_DISTANCE = 0.5

_TEMPLATE_SHARE = 0.8
_TEMPLATE_PAGES = 100
_ENTITIES_PER_PAIR = 40


class _Source:
    """A site, with its template text and the page of each of its entities. It reads no gold label."""

    def __init__(self, site: LabelledSite) -> None:
        self.site = site
        names = shuffled(site.page_names)[:_TEMPLATE_PAGES]
        self._frequencies = site_frequencies(map(site.page, names))
        self.template = {text for text, n in self._frequencies.items() if n >= max(2, _TEMPLATE_SHARE * len(names))}
        entities = {page.name: self._entity(page) for page in site.pages() if page.fields}
        namesakes = Counter(entities.values())
        self.page_of = {entity: name for name, entity in entities.items() if namesakes[entity] == 1}

    def _entity(self, page: Page) -> str:
        return match_key(without_qualifier(page.fields[guess_name(page, self._frequencies)].text))

    def extract(self, page: Page, labels: Mapping[WeirRule, str]) -> Iterator[Fact]:
        if found := apply_rules(page, self.template):
            name = guess_name(page, self._frequencies)
            for rule, field in found.items():
                if rule in labels and field.text != page.fields[name].text:
                    yield fact_of(page, name, labels[rule], None, field.index, 1.0)


def run_weir(sites: Sequence[LabelledSite]) -> dict[str, Extractions]:
    """By site. A site that shares too few entities with any other is left out: WEIR has nothing to go on there."""
    sources = {site.name: _Source(site) for site in sites} if len(sites) > 1 else {}
    shared = {}
    for pair in combinations(sources, 2):
        entities = shuffled(sources[pair[0]].page_of.keys() & sources[pair[1]].page_of.keys())
        if len(entities) >= MIN_SHARED_ENTITIES:
            shared[pair] = entities[:_ENTITIES_PER_PAIR]
    pages: dict[str, dict[str, Page]] = {}
    for name, source in sources.items():
        if own := sorted({entity for pair, entities in shared.items() if name in pair for entity in entities}):
            pages[name] = {entity: source.site.page(source.page_of[entity]) for entity in own}
    columns = {name: list(columns_of(name, pages[name], sources[name].template)) for name in pages}
    labels: dict[str, dict[WeirRule, str]] = {name: {} for name in pages}
    for attribute in integrate(_matches(columns, shared)):
        for column in attribute:
            if label := label_of(column, pages[column.site], sources[column.site].template):
                labels[column.site][column.rule] = label
    return {
        name: {page.name: list(sources[name].extract(page, labels[name])) for page in sources[name].site.pages()}
        for name in pages
    }


def _matches(
    columns: Mapping[str, Sequence[Column]], shared: Mapping[tuple[str, str], Sequence[str]]
) -> list[tuple[Column, Column]]:
    found = []
    for (first, second), entities in shared.items():
        distances = column_distances(columns[first], columns[second], entities)
        for i, j in np.argwhere(distances <= MAX_DISTANCE).tolist():
            found.append((distances[i, j], (columns[first][i], columns[second][j])))
    return [match for _, match in sorted(found, key=lambda entry: entry[0])]
