"""The list models as data. Applying them takes numpy alone."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, FiniteFloat, ValidationError

from openceres.errors import InputError

SHIPPED = Path(__file__).with_name("weights.json")

Features = Mapping[str, float]


class Scorer(BaseModel):
    """Logistic regression over named features. A feature that it has no weight for counts for nothing."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    bias: FiniteFloat
    weights: dict[str, FiniteFloat]

    def probabilities(self, rows: Sequence[Features]) -> list[float]:
        weights = self.weights.items()
        sums = np.array([sum([row.get(name, 0.0) * weight for name, weight in weights]) for row in rows])
        return [float(p) for p in 0.5 + 0.5 * np.tanh((sums + self.bias) / 2)]


class ListModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal[1] = 1
    page: Scorer
    name: Scorer
    review: Scorer
    link: Scorer

    @classmethod
    def load(cls, path: Path = SHIPPED) -> Self:
        remedy = "Make it again with `openceres lists train`."
        try:
            return cls.model_validate_json(path.read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read the list model {path}: {error.strerror}. {remedy}") from error
        except ValidationError as error:
            raise InputError(f"{path} is not a list model of a format that this version reads. {remedy}") from error

    def to_json(self) -> str:
        return json.dumps(self.model_dump(), indent=1) + "\n"

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.to_json().encode()).hexdigest()[:12]
