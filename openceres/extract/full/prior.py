"""The classifier that transfers between sites: how likely a rule is to give true facts, before any seed is seen."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

WEIGHTS_FILE = "prior.json"


class Prior:
    """A network with one hidden layer, kept as data. `hidden` has a row of weights under each feature's name."""

    def __init__(self, weights: Mapping[str, Any]) -> None:
        self.weights = weights

    def probabilities(self, names: Sequence[str], rows: NDArray[np.float32]) -> NDArray[np.float64]:
        if not len(rows):
            return np.zeros(0)
        hidden = rows @ np.array([self.weights["hidden"][name] for name in names]) + self.weights["hidden_bias"]
        odds = np.maximum(hidden, 0) @ np.array(self.weights["output"]) + self.weights["output_bias"]
        probabilities: NDArray[np.float64] = 1 / (1 + np.exp(-np.clip(odds, -30, 30)))
        return probabilities


@cache
def shipped_prior() -> Prior:
    return Prior(json.loads(files("openceres.extract.full").joinpath(WEIGHTS_FILE).read_text(encoding="utf-8")))
