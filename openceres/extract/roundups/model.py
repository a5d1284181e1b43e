"""The list models as data."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from math import tanh
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, FiniteFloat, ValidationError

from openceres.errors import InputError

SHIPPED = Path(__file__).with_name("weights.json")

SITE_PREFIX = "site:"

Features = Mapping[str, float]


def signs(*, favour: str, against: str) -> dict[str, int]:
    """The features that can only speak for a label, and those that can only speak against it."""
    return dict.fromkeys(favour.split(), 1) | dict.fromkeys(against.split(), -1)


def site_feature(name: str) -> str:
    """A class name or a host. Only a model retrained for known sites weighs these, so none is ever shipped."""
    return SITE_PREFIX + name


class Scorer(BaseModel):
    """Logistic regression over named features. A feature that it has no weight for counts for nothing."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    bias: FiniteFloat
    weights: dict[str, FiniteFloat]

    def probabilities(self, rows: Sequence[Features]) -> list[float]:
        weight = self.weights.get
        sums = [sum([value * weight(name, 0.0) for name, value in row.items() if value]) for row in rows]
        return [0.5 + 0.5 * tanh((total + self.bias) / 2) for total in sums]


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
