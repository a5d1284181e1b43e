"""Trains one of the networks whose verdicts are averaged."""

import gc
from collections.abc import Sequence
from pathlib import Path

from research.marker.model.network import Shape
from research.marker.model.weights import Weights
from research.marker.training.curriculum import Curriculum, Mix
from research.marker.training.fitting import Recipe, fit
from research.marker.training.gold import known_pages


def train_member(sites: Sequence[Path], steps: int, seed: int) -> Weights:
    """Each seed has made-up sites of its own, so that the networks err in different places."""
    # The collector would go through a million leaves again and again.
    gc.disable()
    curriculum = Curriculum([(site.name, pages) for site in sites if (pages := known_pages(site))], Mix(), seed)
    gc.freeze()
    gc.enable()
    return fit(curriculum.draw, Shape(), Recipe(steps=steps, seed=seed))
