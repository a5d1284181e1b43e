"""A small neural network as plain numbers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Features = Mapping[str, float]
Numbers = NDArray[np.float64]
T = TypeVar("T")


class FeatureTable(NamedTuple):
    names: list[str]
    rows: NDArray[np.float32]

    @classmethod
    def of(cls, described: Sequence[Features]) -> "FeatureTable":
        """All have the same features in the same order."""
        names = list(described[0]) if described else []
        rows = np.array([list(features.values()) for features in described], np.float32)
        return cls(names, rows.reshape(len(described), len(names)))


def mean(values: Iterable[float]) -> float:
    """0 where there are none."""
    listed = list(values)
    return sum(listed) / len(listed) if listed else 0.0


def mean_features(described: Sequence[Features]) -> dict[str, float]:
    columns = zip(*(features.values() for features in described), strict=True)
    return {name: sum(column) / len(described) for name, column in zip(described[0], columns, strict=True)}


def spread_out(members: Sequence[T], count: int) -> Sequence[T]:
    """A few examples that stand for all, from different pages where possible."""
    return members[:: max(len(members) // count, 1)][:count]


class Network:
    """One hidden layer. `weights["hidden"]` goes by feature name, so features that it does not know are ignored."""

    def __init__(self, weights: Mapping[str, Any]) -> None:
        self.weights = weights
        self._hidden = np.array(list(weights["hidden"].values()), np.float32)

    def log_odds(self, table: FeatureTable) -> Numbers:
        if not len(table.rows):
            return np.zeros(0)
        columns = [table.names.index(name) for name in self.weights["hidden"]]
        hidden = np.maximum(table.rows[:, columns] @ self._hidden + np.float32(self.weights["hidden_bias"]), 0)
        odds: Numbers = hidden @ np.array(self.weights["output"]) + self.weights["output_bias"]
        return odds


def probability(log_odds: Numbers) -> Numbers:
    chances: Numbers = (1 + np.tanh(log_odds / 2)) / 2
    return chances
