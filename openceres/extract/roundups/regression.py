"""Logistic regression that starts from earlier weights and keeps known signs, neither of which scikit-learn offers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from openceres.extract.roundups.model import SITE_PREFIX, Features, Scorer


class Observation(NamedTuple):
    features: Features
    label: bool
    weight: float = 1.0


def fit(examples: Sequence[Observation], signs: Mapping[str, int], prior: Scorer | None, spread: float = 1.0) -> Scorer:
    """Weights are drawn to those of `prior`, or to zero, with a standard deviation of `spread`.

    A few dozen sites cannot tell correlated features apart. Without `signs` some of them get weights that cancel out
    on those sites and mislead on others.
    """
    start = prior or Scorer(bias=0, weights={})
    if not examples:
        return start
    seen = {name for example in examples for name in example.features}
    names = sorted({name for name in seen if prior or not name.startswith(SITE_PREFIX)} | start.weights.keys())
    rows = _matrix(examples, names)
    labels = np.array([example.label for example in examples], dtype=float)
    weights = np.array([example.weight for example in examples])
    centre = np.array([start.bias, *(start.weights.get(name, 0.0) for name in names)])
    # A correction is best explained by the site's own markup, which leaves other sites as they were.
    pull = np.array([1.0 if prior else 1e-3, *(0.1 if name.startswith(SITE_PREFIX) else 1.0 for name in names)])
    pull /= spread**2

    def loss(theta: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        sums, shift = rows @ theta, theta - centre
        value = weights @ (np.logaddexp(0, sums) - labels * sums) + pull @ shift**2 / 2
        return float(value), rows.T @ (weights * (expit(sums) - labels)) + pull * shift

    limits = {1: (0, None), -1: (None, 0), 0: (None, None)}
    bounds = [limits[0], *(limits[signs.get(name, 0)] for name in names)]
    bias, *fitted = minimize(loss, centre, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxcor": 40}).x
    return Scorer(bias=round(bias, 2), weights={name: round(w, 2) + 0.0 for name, w in zip(names, fitted, strict=True)})


def _matrix(examples: Sequence[Observation], names: Sequence[str]) -> csr_array:
    """The first column is the bias's."""
    column = {name: position for position, name in enumerate(names, 1)}
    values, columns, ends = [], [], [0]
    for example in examples:
        present = [name for name, value in example.features.items() if value and name in column]
        values += [1.0, *(float(example.features[name]) for name in present)]
        columns += [0, *(column[name] for name in present)]
        ends.append(len(values))
    return csr_array((values, columns, ends), shape=(len(examples), len(names) + 1))
