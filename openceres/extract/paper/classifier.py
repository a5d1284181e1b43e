"""Multinomial logistic regression over groups of features. scikit-learn fits it, and it is stored as plain numbers."""

import warnings
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openceres.extract.paper.features import Group, spell_out

_MAX_ITERATIONS = 100
_TOLERANCE = 1e-3
_FEW_EXAMPLES = 200
_NEVER = -100.0
_SMALLEST_WEIGHT = 0.02
_CACHED_GROUPS = 20_000


def fit(examples: Sequence[Sequence[Group]], classes: Sequence[int], class_count: int) -> dict[str, Any]:
    """`classes` are numbers below `class_count`. One without examples is never predicted."""
    # Extraction runs in many processes that have no use for scikit-learn, which takes a second to import.
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    present = np.unique(classes)
    bias = np.full(class_count, _NEVER)
    bias[present] = 0.0
    if len(present) < 2:
        return {"bias": bias.tolist(), "weights": {}}
    groups, uses = _incidence(examples)
    names, spelled = _incidence([list(spell_out(group)) for group in groups])
    features = uses @ spelled
    # Among many examples, the features that only one of them has just slow the fit.
    kept = np.flatnonzero(features.sum(axis=0) >= (2 if len(examples) > _FEW_EXAMPLES else 1))
    # The warnings are about the last digits of the weights, and about classes that have few examples.
    # One thread gives the same weights on any number of cores, and is no slower on a sparse problem.
    with warnings.catch_warnings(action="ignore", category=UserWarning), threadpool_limits(1):
        model = LogisticRegression(max_iter=_MAX_ITERATIONS, tol=_TOLERANCE).fit(features[:, kept], classes)
    # Of two classes, scikit-learn weighs only the second.
    weighed = present[-len(model.intercept_) :]
    bias[weighed] = model.intercept_
    weights = {}
    for column, row in zip(kept, model.coef_.T.round(3), strict=True):
        if (large := np.abs(row) >= _SMALLEST_WEIGHT).any():
            weights[names[column]] = [weighed[large].tolist(), row[large].tolist()]
    return {"bias": bias.round(3).tolist(), "weights": weights}


class Classifier:
    def __init__(self, model: Mapping[str, Any]) -> None:
        self._bias = np.array(model["bias"])
        self._weights = model["weights"]
        self._group_scores = lru_cache(maxsize=_CACHED_GROUPS)(self._score_group)

    def probabilities(self, examples: Sequence[Sequence[Group]]) -> NDArray[np.float64]:
        """A row per example and a column per class."""
        groups, uses = _incidence(examples)
        scores = uses @ np.array([self._group_scores(group) for group in groups]) + self._bias
        odds: NDArray[np.float64] = np.exp(scores - scores.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def _score_group(self, group: Group) -> NDArray[np.float64]:
        scores = [0.0] * len(self._bias)
        for feature in spell_out(group):
            for number, weight in zip(*self._weights.get(feature, ()), strict=True):
                scores[number] += weight
        return np.array(scores)


def _incidence(rows: Sequence[Sequence[Any]]) -> tuple[list[Any], sparse.csr_array]:
    """The distinct items, and a matrix of rows by items."""
    numbers: dict[Any, int] = {}
    columns = np.array([numbers.setdefault(item, len(numbers)) for row in rows for item in row], dtype=np.int32)
    ends = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return list(numbers), sparse.csr_array((np.ones(len(columns)), columns, ends), shape=(len(rows), len(numbers)))
