"""What a sheet lists, and what may be said of each part."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal, NamedTuple

from openceres.extract.evidence.shown import ShownPage
from openceres.page.fact import Fact
from openceres.site.settings import Holder

# A `group` holds the fields of one section, the columns of like records, or those of a listing's items.
Kind = Literal["subject", "group", "field", "left out"]
Verdict = Literal["keep", "drop", "subject"]

_SAMPLES, _LONGEST_SAMPLE, _ENDING = 3, 110, 30


class SheetPage(NamedTuple):
    """`facts` are learned and taught, and under their labels. `page_type` has the name that was learned.

    Labels are taught on the site's sample, so a page `is_beyond` that adds only its fields to a sheet.
    """

    shown: ShownPage
    facts: Sequence[Fact]
    page_type: str
    is_beyond: bool = False


class Spot(NamedTuple):
    page: str
    xpath: str


class Answer(NamedTuple):
    """`label` is a text of the page, or empty for the one beside the part. `split` is False to join the values."""

    verdict: Verdict
    name: str | None = None
    relation: str | None = None
    label: str | None = None
    owner: Literal["topic", "record"] | None = None
    split: bool | None = None


@dataclass(eq=False)
class Part:
    """`values` go by page. A `section` is None where the part stands under any, and empty where under none.

    `beside` is the text that may be the part's label, and `row` a page with the cells of one row, where it has rows.
    `facts` are those that it gives, or would give if no rule dropped them. Of what is left out, a part with more
    `promise` is likelier to be a fact. One that `is_folded` has no line, and follows its group.
    """

    kind: Kind
    page_type: str
    label: str
    values: dict[str, list[str]]
    spot: Spot
    of: Holder = "topic"
    section: str | None = None
    place: str = ""
    beside: str = ""
    row: tuple[str, dict[str, str]] | None = None
    facts: list[Fact] = field(default_factory=list)
    members: list["Part"] = field(default_factory=list)
    position: float = 0
    promise: float = 0
    remark: str = ""
    is_folded: bool = False
    is_kept: bool = False
    is_corrected: bool = False
    name: str = ""
    relation: str | None = None
    id: str = ""

    @property
    def digest(self) -> str:
        """It outlives a relearning, and for a part that has a label also a redesign."""
        key = self.kind, self.page_type, self.of, self.section, self.label, self.place
        return sha256(repr(key).encode()).hexdigest()

    @property
    def verdict(self) -> Verdict:
        return "subject" if self.kind == "subject" else "keep" if self.is_kept else "drop"

    @property
    def confidence(self) -> float:
        """That it should be published."""
        return sum(fact.confidence for fact in self.facts) / len(self.facts) if self.facts else 0

    @property
    def title(self) -> str:
        if self.kind == "group":
            heading = f"under “{self.section}”" if self.section else "under no one heading"
            section = f"Section “{self.section}”" if self.section else "Rare labels"
            return {"topic": section, "records": f"Records {heading}", "items": "Items"}[self.of]
        if self.kind == "left out" and not self.label:
            return f"After “{self.beside}”" if self.beside else "Without a label"
        return "The subject" if self.kind == "subject" else self.name or self.label

    @property
    def samples(self) -> list[str]:
        """Each is a page's values."""
        return list(dict.fromkeys(_clipped("; ".join(own)) for own in self.values.values()))[:_SAMPLES]


@dataclass(frozen=True)
class TypeSheet:
    """`name` is the published one. A group's members follow it among the `parts`."""

    name: str
    pages: int
    parts: list[Part]


def _clipped(text: str) -> str:
    """With its end, which shows whether a value runs on too far."""
    return text if len(text) <= _LONGEST_SAMPLE else f"{text[: _LONGEST_SAMPLE - _ENDING]}…{text[-_ENDING:]}"
