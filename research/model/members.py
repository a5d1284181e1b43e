"""Trains one of the networks whose verdicts are averaged."""

import gc
from collections.abc import Sequence
from pathlib import Path

from openceres.extract.model.network import Shape
from openceres.extract.model.weights import Weights
from research.model.curriculum import Curriculum, Mix
from research.model.fitting import Recipe, fit
from research.model.gold import known_pages
from research.publishers import fold_of


def train_member(sites: Sequence[Path], steps: int, fold: int) -> Weights:
    """It never sees the sites of its fold and has made-up sites of its own, so the networks err in different places."""
    # The collector would go through a million leaves again and again.
    gc.disable()
    known = ((site.name, known_pages(site)) for site in sites if fold_of(site.name) != fold)
    curriculum = Curriculum([(name, pages) for name, pages in known if pages], Mix(), fold)
    gc.enable()
    return fit(curriculum.draw, Shape(), Recipe(steps=steps, seed=fold))
