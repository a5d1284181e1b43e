"""The networks that carry over from site to site. They hold no page's text."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, Self

from openceres.extract.learn.network import Network


class Prior(NamedTuple):
    """`slot` judges a slot by itself, and `tied_slot` again with what was said of those that it is tied to."""

    subject: Network
    keep: Network
    join: Network
    slot: Network
    tied_slot: Network

    def to_data(self) -> dict[str, Any]:
        return {name: network.weights for name, network in self._asdict().items()}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        return cls(*(Network(data[name]) for name in cls._fields))


@cache
def shipped_prior() -> Prior:
    return Prior.from_data(json.loads(files(__package__).joinpath("prior.json").read_text(encoding="utf-8")))
