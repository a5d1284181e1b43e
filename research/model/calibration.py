"""Fits each network's trust to how often the other networks are right on the sites that they have not seen."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from openceres.extract.model.features import describe
from openceres.extract.model.marking import Run, mark_pages
from openceres.extract.model.network import Arithmetic, Network, Shape
from openceres.extract.model.roles import VALUES, Role
from openceres.extract.model.trust import SIGNS
from openceres.extract.model.weights import Weights
from research.model.truth import KnownPage

UNFITTED = {"trust": np.zeros((SIGNS, 1), np.float32), "trust.bias": np.zeros(1, np.float32)}


class Trial(NamedTuple):
    """A value that a network marked. Those of one role on one site have a `weight` of about 1 together."""

    signs: NDArray[np.float32]
    is_right: bool
    weight: float


def trials_of(weights: Weights, unseen: Iterable[Sequence[KnownPage]]) -> list[Trial]:
    network, trials = Network(Arithmetic({**weights, **UNFITTED}), Shape()), []
    for pages in unseen:
        marks = mark_pages([network], list(describe([page.outline() for page in pages])))
        judged = [(run, _is_right(run, page)) for page, own in zip(pages, marks, strict=True) for run in own.runs]
        counts = Counter(run.role for run, is_right in judged if is_right is not None)
        trials += [Trial(run.signs, own, 1 / (counts[run.role] + 5)) for run, own in judged if own is not None]
    return trials


def fitted_trust(trials: Sequence[Trial]) -> Weights:
    signs, is_right, weight = map(np.array, zip(*trials, strict=True))
    fitted = LogisticRegression(C=3, max_iter=1000).fit(signs, is_right, weight)
    return {"trust": fitted.coef_.T.astype(np.float32), "trust.bias": fitted.intercept_.astype(np.float32)}


def _is_right(run: Run, page: KnownPage) -> bool | None:
    """Wherever it is cut. None for what is no value, or is doubtful."""
    truths = [page.leaves[n].truth for n in run.leaves]
    if run.role not in VALUES or all(not own.run and run.role in own.roles for own in truths):
        return None
    if run.role == Role.VALUE and run.label:
        labels = {page.leaves[n].truth.run for n in run.label.leaves} - {0}
        return any(own.label in labels for own in truths)
    return any(own.run and not own.roles.isdisjoint(VALUES) for own in truths)
