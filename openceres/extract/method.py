"""What the pipeline asks of a method. Each step is a pure function, and its rows become a stage's tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from openceres.extract.seed_index import SeedIndex
from openceres.page.box import Box
from openceres.page.document import Page
from openceres.page.fact import Basis, Fact


class Published(NamedTuple):
    """The learned facts of a page, under their labels. `before` gives the page as it was, if it has changed since.

    A subject that was taught says nothing of the one to be learned.
    """

    facts: Sequence[Fact]
    before: Callable[[], Page] | None = None
    names_subject: bool = True


@dataclass(frozen=True)
class SamplePage:
    """A page to learn from. `boxes` go by field index, and are None for a page that was not rendered."""

    page: Page
    template: int = 0
    boxes: Mapping[int, Box] | None = None
    published: Published | None = None


@dataclass(frozen=True, slots=True)
class Pair:
    """A label and a value that may belong together. `id` is the pair's position among the candidates."""

    id: int
    page: str
    label: str
    value: str
    label_field: int
    value_field: int
    slot: str = ""
    features: tuple[float, ...] = ()


class CandidateSlot(NamedTuple):
    """A slot of the template, with its first `score`. The `slot` of its pairs is its `id`."""

    id: int
    label: str
    basis: Basis
    pages: int
    score: float


@dataclass(frozen=True)
class Candidates:
    """A method that keeps its `slots`, and plain JSON data on the `template`, need not read the pages again."""

    pairs: Sequence[Pair]
    slots: Sequence[CandidateSlot] = ()
    template: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Topic:
    page: str
    subject: str
    field: int | None


@dataclass(frozen=True, slots=True)
class Example:
    """A pair taken as true. `origin` is a seed's source, `layout` for a near-certain pair, or `propagation`."""

    pair: int
    origin: str
    score: float
    relation: str | None = None


@dataclass(frozen=True)
class Alignment:
    topics: Sequence[Topic]
    labels: Sequence[Example]


class Trial(NamedTuple):
    """How a model did on pages that it was not learned from.

    It found `agreed` of the `held_out` facts known to be there, and gave `leaked` of the template's `boilerplate` texts
    as values.
    """

    held_out: int = 0
    agreed: int = 0
    boilerplate: int = 0
    leaked: int = 0


@dataclass(frozen=True)
class Trained:
    """`model` is plain JSON data. `left_out` names the parts of the template that vary and give no fact.

    `facts` are the sample's, from a method that finds more than its labels tell it.
    """

    model: dict[str, Any]
    trial: Trial = field(default_factory=Trial)
    left_out: Sequence[str] = ()
    facts: Sequence[Fact] = ()


@dataclass(frozen=True)
class MethodOptions:
    """The site's settings that bear on learning, and the data of its `earlier` model where that still applies."""

    lexicon: Mapping[str, Sequence[str]] = field(default_factory=dict)
    embedding_model: str | None = None
    expects_listings: bool = True
    threshold: float = 0
    earlier: Mapping[str, Any] | None = None


class Extractor(Protocol):
    def extract(self, page: Page) -> list[Fact]:
        """The page's facts in page order, doubtful ones too: the pipeline applies the site's threshold."""

    def unfamiliar_labels(self, page: Page) -> set[str]:
        """Label-like strings that the model has no verdict on. One that recurs across pages calls for relearning."""


class Method(Protocol):
    def candidates(self, sample: Sequence[SamplePage]) -> Candidates: ...

    def align(self, sample: Sequence[SamplePage], candidates: Candidates, seeds: SeedIndex) -> Alignment: ...

    def propagate(self, sample: Sequence[SamplePage], candidates: Candidates, alignment: Alignment) -> list[Example]:
        """All the labels to train on, with the seed labels that still stand."""

    def train(
        self,
        sample: Sequence[SamplePage],
        candidates: Candidates,
        topics: Sequence[Topic],
        labels: Sequence[Example],
        seeds: SeedIndex,
    ) -> Trained: ...

    def extractor(self, model: Mapping[str, Any]) -> Extractor: ...
