"""The networks that judge repeats. They hold no page's text."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from openceres.extract.learn.network import Network
from openceres.extract.weights import load_weights

REPEATS_FILE = "repeats/networks.json"


class RepeatNetworks(NamedTuple):
    """They tell whether a repeat is a listing, which column names its items, and whether it holds records."""

    listings: Network
    names: Network
    records: Network

    def to_data(self) -> dict[str, Any]:
        return {name: network.weights for name, network in self._asdict().items()}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        return cls(*(Network(data[name]) for name in cls._fields))


def shipped_networks() -> RepeatNetworks:
    return load_weights(REPEATS_FILE, RepeatNetworks.from_data)
