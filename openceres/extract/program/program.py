"""A site's program: everything that was learned about it, as data that a person can read."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Protocol, Self

from openceres.errors import InputError
from openceres.extract.program.cuts import Cuts
from openceres.extract.program.subject import NamePlace, Subject, SubjectRule
from openceres.extract.template.regions import Side
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.page.reader import PageText

FORMAT = 2
ANY_LABEL = "*"
ACCEPTED = 0.5


@dataclass(frozen=True)
class SlotRule:
    """With `ANY_LABEL` it stands for the labels at its place that the sample did not have, and `besides` for the rest.

    `besides` of any other rule are the places where its label was judged to name no fact. `pages` and `samples` only
    describe it.
    """

    label: str
    place: str
    side: Side
    confidence: float
    cuts: Cuts
    colon: bool = False
    relation: str | None = None
    besides: Sequence[str] = ()
    pages: int = 0
    samples: Sequence[str] = ()


@dataclass(frozen=True)
class LeftOut:
    """A part of the template that varies from page to page and gives no fact. `label` is the text before it."""

    place: str
    label: str
    pages: int
    samples: Sequence[str]


class Reader(Protocol):
    """A part of a program that finds facts of another kind than labelled ones."""

    @property
    def places(self) -> Collection[str]:
        """A run reads these places and all within them, and may pass over the rest of the page."""

    def facts(self, page: Page, text: PageText, subject: Subject, taken: set[int]) -> list[Fact]:
        """`taken` has the pieces that earlier parts have used. It adds its own."""

    def to_data(self) -> Any: ...


@dataclass(frozen=True)
class Program:
    """`names` are those of `Places`, and `constants` those of `AlignedSample`. Nothing is read within `skipped`.

    `known_labels` are all the labels with a colon that were judged, and `readers` has each `Reader`'s data by its name.
    `rows` is the data of `RowRules`.
    """

    names: Mapping[str, Sequence[str]]
    hidden_classes: Sequence[str]
    constants: Sequence[str]
    subject: SubjectRule
    slots: Sequence[SlotRule] = ()
    known_labels: Sequence[str] = ()
    rows: Mapping[str, Any] = field(default_factory=dict)
    readers: Mapping[str, Any] = field(default_factory=dict)
    skipped: Sequence[str] = ()
    left_out: Sequence[LeftOut] = ()
    sample_pages: int = 0

    def to_data(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        fields = dict(data)
        if fields.pop("format") > FORMAT:
            raise InputError("The site's model was stored by a newer OpenCeres. Upgrade this one.")
        subject = fields["subject"]
        fields["subject"] = SubjectRule(**subject | {"places": [NamePlace(**place) for place in subject["places"]]})
        fields["slots"] = [SlotRule(**rule | {"cuts": Cuts(**rule["cuts"])}) for rule in fields["slots"]]
        fields["left_out"] = [LeftOut(**part) for part in fields["left_out"]]
        return cls(**fields)
