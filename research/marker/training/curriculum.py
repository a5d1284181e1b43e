"""The lessons of one training: labelled sites as they are, variations of them, and made-up sites."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from research.marker.training.lessons import Lesson, lessons_of
from research.marker.training.made.sites import made_up_site
from research.marker.training.made.topics import material_of
from research.marker.training.truth import KnownPage
from research.marker.training.variation import Site, varied
from research.publishers import weight_of


class Mix(NamedTuple):
    """How many `variations` each labelled site has, and the shares of the three sorts of lesson."""

    variations: int = 18
    made_up_sites: int = 3500
    shares: tuple[float, float, float] = (0.17, 0.38, 0.45)


class Curriculum:
    def __init__(self, sites: Sequence[tuple[str, Sequence[KnownPage]]], mix: Mix, seed: int = 0) -> None:
        rng = Random(seed)
        weights = [weight_of(name) * min(1, len(pages) / 4) ** 0.5 for name, pages in sites]
        blocks = [Site.of(pages) for _, pages in sites]
        materials = [material_of(own) for (_, own), weight in zip(sites, weights, strict=True) if rng.random() < weight]

        def variations(site: Site, weight: float) -> list[Lesson]:
            samples = (
                varied(site, lambda: rng.choices(blocks, weights)[0], rng)
                for _ in range(round(weight * mix.variations))
            )
            return [lesson for sample in samples for lesson in lessons_of(sample, rng, 2)]

        sorts = [
            ([list(lessons_of(pages, rng)) for _, pages in sites], weights),
            (list(map(variations, blocks, weights)), weights),
            (
                [list(lessons_of(made_up_site(materials, rng), rng, 3)) for _ in range(mix.made_up_sites)],
                [1.0] * mix.made_up_sites,
            ),
        ]
        self._lessons: list[Lesson] = []
        chances = []
        for (pools, own_weights), share in zip(sorts, mix.shares, strict=True):
            for pool, weight in zip(pools, own_weights, strict=True):
                self._lessons += pool
                chances += [share * weight / sum(own_weights) / len(pool) for _ in pool]
        self._bounds = np.cumsum(chances)

    def draw(self, rng: np.random.Generator) -> Lesson:
        return self._lessons[int(np.searchsorted(self._bounds, rng.random() * self._bounds[-1]))]
