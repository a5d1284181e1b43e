"""The lessons of one training: labelled sites as they are, variations of them, written sites and made-up ones."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from research.model.lessons import Lesson, lessons_of
from research.model.made.sites import made_up_site
from research.model.made.topics import material_of
from research.model.truth import KnownPage
from research.model.variation import Site, suggesting, transplanted, varied
from research.model.written.reading import SITES, WrittenSite
from research.publishers import weight_of

# The shares whose content moves into the pages of another site.
_MOVED_VARIATIONS, _MOVED_MADE_UP = 0.4, 0.15
_WRITTEN_GRAFTS = 0.3
_ENOUGH_PAGES = 3


class Mix(NamedTuple):
    """How many `variations` each labelled or written site has, and the shares of the four sorts of lesson."""

    variations: int = 10
    written_sites: int | None = None
    made_up_sites: int = 1600
    shares: tuple[float, float, float, float] = (0.16, 0.37, 0.23, 0.24)


class Curriculum:
    def __init__(self, sites: Sequence[tuple[str, Sequence[KnownPage]]], mix: Mix, seed: int = 0) -> None:
        rng, real = Random(seed), [pages for _, pages in sites]
        weights = [weight_of(name) * min(1, len(pages) / 4) ** 0.5 for name, pages in sites]
        # Few of the labelled sites are listings.
        weights = [weight * (1.4 if pages[0].is_listing else 1) for weight, pages in zip(weights, real, strict=True)]
        blocks = list(map(Site.of, real))
        written = [Site.of(WrittenSite(path).pages(rng)) for path in sorted(SITES.iterdir())[: mix.written_sites]]
        materials = [material_of(own) for own, weight in zip(real, weights, strict=True) if rng.random() < weight]
        materials += [material_of(site.pages) for site in written]

        def lessons(sample: Sequence[KnownPage], chance: float, pages: int) -> list[Lesson]:
            # A host with fewer pages would make its varying texts look constant.
            hosts = rng.choices(real, weights, k=20) if sample and rng.random() < chance else ()
            if host := next((own for own in hosts if len(own) >= min(len(sample), _ENOUGH_PAGES)), None):
                is_demoted = host[0].is_listing and not any(page.is_listing for page in sample) and rng.random() < 0.7
                sample = (suggesting(sample, host, rng) if is_demoted else transplanted(sample, host)) or sample
            return list(lessons_of(sample, rng, pages))

        def donor() -> Site:
            return rng.choice(written) if rng.random() < _WRITTEN_GRAFTS else rng.choices(blocks, weights)[0]

        def variations(site: Site, weight: float) -> list[Lesson]:
            times = range(round(weight * mix.variations))
            return [lesson for _ in times for lesson in lessons(varied(site, donor, rng), _MOVED_VARIATIONS, 3)]

        made = [lessons(made_up_site(materials, rng), _MOVED_MADE_UP, 3) for _ in range(mix.made_up_sites)]
        sorts = [
            ([lessons(pages, 0, len(pages)) for pages in real], weights),
            (list(map(variations, blocks, weights)), weights),
            ([lessons(site.pages, 0, 3) + variations(site, 0.7) for site in written], [1.0] * len(written)),
            (made, [1.0] * len(made)),
        ]
        self.shares = np.divide(mix.shares, sum(mix.shares))
        self._sorts = [_Sort.of(*sort) for sort in sorts]

    def draw(self, rng: np.random.Generator) -> Lesson:
        lessons, bounds = self._sorts[rng.choice(len(self._sorts), p=self.shares)]
        return lessons[int(np.searchsorted(bounds, rng.random() * bounds[-1]))]


class _Sort(NamedTuple):
    """`bounds` are the running sums of the lessons' chances."""

    lessons: list[Lesson]
    bounds: NDArray[np.float64]

    @classmethod
    def of(cls, pools: Sequence[Sequence[Lesson]], weights: Sequence[float]) -> "_Sort":
        chances = [weight / len(pool) for pool, weight in zip(pools, weights, strict=True) for _ in pool]
        return cls([lesson for pool in pools for lesson in pool], np.cumsum(chances))
