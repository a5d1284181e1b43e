"""The networks that carry over from site to site. They hold no page's text."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from openceres.extract.learn.network import Network
from openceres.extract.weights import load_weights

PRIOR_FILE = "learn/prior.json"


class Cutters(NamedTuple):
    """`line` and `phrase` say what is kept, and the joints which kept neighbours are one value."""

    line: Network
    phrase: Network
    line_joint: Network
    phrase_joint: Network


class Prior(NamedTuple):
    """`slot` judges a slot by itself, and `tied_slot` again with what was said of those that it is tied to."""

    subject: Network
    cutters: Cutters
    slot: Network
    tied_slot: Network

    def to_data(self) -> dict[str, Any]:
        networks = {"subject": self.subject, **self.cutters._asdict(), "slot": self.slot, "tied_slot": self.tied_slot}
        return {name: network.weights for name, network in networks.items()}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        cutters = Cutters(*(Network(data[name]) for name in Cutters._fields))
        return cls(Network(data["subject"]), cutters, Network(data["slot"]), Network(data["tied_slot"]))


def shipped_prior() -> Prior:
    return load_weights(PRIOR_FILE, Prior.from_data)
