"""Trains one of the networks whose verdicts are averaged."""

import gc
from collections.abc import Sequence
from pathlib import Path

from openceres.extract.model.network import Shape
from openceres.extract.model.weights import Weights
from research.model.calibration import Trial, fitted_trust, trials_of
from research.model.curriculum import Curriculum, Mix
from research.model.fitting import Recipe, fit
from research.model.gold import known_pages
from research.publishers import fold_of


def train_member(sites: Sequence[Path], steps: int, fold: int) -> tuple[Weights, list[Trial]]:
    """It never sees the sites of its fold and has made-up sites of its own, so the networks err in different places."""
    # The collector would go through a million leaves again and again.
    gc.disable()
    known = ((site.name, known_pages(site)) for site in sites if fold_of(site.name) != fold)
    curriculum = Curriculum([(name, pages) for name, pages in known if pages], Mix(), fold)
    gc.enable()
    weights = fit(curriculum.draw, Shape(), Recipe(steps=steps, seed=fold))
    unseen = (known_pages(site) for site in sites if fold_of(site.name) == fold)
    return weights, trials_of(weights, filter(None, unseen))


def with_trust(members: Sequence[tuple[Weights, list[Trial]]]) -> list[Weights]:
    """A member's trust has not seen its fold either, unless there is no other member."""
    trusted: list[Weights] = []
    for weights, own in members:
        others = [trial for _, trials in members if trials is not own for trial in trials]
        trusted.append({**weights, **fitted_trust(others or own)})
    return trusted
