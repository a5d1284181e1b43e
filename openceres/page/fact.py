"""What every extractor yields for a page."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

# Where a predicate comes from: text on the page, declared data, the model, or the site file.
Basis = Literal["label", "markup", "inferred", "taught"]


class Stated(NamedTuple):
    """A second witness to a fact: what it means, and its value in a form that is easier to type.

    One that only `confirms` gives no row where nothing else states the fact. One `for_machines` is markup's own value,
    which has a decimal point in every language. Any other is a part of the page's text.
    """

    relation: str | None
    value: str
    unit: str | None = None
    confirms: bool = False
    for_machines: bool = False


# Nothing changes a fact, but a frozen one takes several times as long to make.
@dataclass(slots=True, unsafe_hash=True)
class Fact:
    """`item` numbers the things that a page lists, and `record` the rows about its topic. Both count from 1."""

    subject: str
    predicate: str
    object: str
    confidence: float
    xpath: str
    section: tuple[str, ...] = ()
    object_url: str | None = None
    relation: str | None = None
    item: int | None = None
    label_xpath: str | None = None
    subject_xpath: str | None = None
    basis: Basis = "label"
    record: int | None = None
    stated: Stated | None = None
