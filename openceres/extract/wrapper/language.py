"""What a wrapper can say. A `Path` names a place, `Rows` group repeats, and a `Cut` takes values out of a text."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from openceres.page.fact import Basis

# The name of the field that gives a page's subject.
SUBJECT = ""
# What is at least this sure is believed, and published by default.
ACCEPTED = 0.5

RowKind = Literal["item", "record"]
# Among the names of what a page gives, these stand for its rows.
ROW_NAMES = {"item": "(items)", "record": "(records)"}
Side = Literal["after", "before", "below", "column"]
Look = Literal["plain", "hidden", "struck"]


class Node(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, cache_hash=True):
    pass


class Step(Node, frozen=True):
    """To a child or, when `deep`, to any descendant. It has all the `names` and none that it `lacks`.

    `nth` counts the siblings of its tag from 1, or from -1 at the end. `after` is the text right before it, and `under`
    the nearest heading.
    """

    tag: str
    names: tuple[str, ...] = ()
    deep: bool = False
    nth: int = 0
    lacks: tuple[str, ...] = ()
    after: str = ""
    under: str = ""


class Path(Node, frozen=True):
    """It leads nowhere within an element of `outside`, and only on a page that has all of `when` and none of `unless`.

    Without steps it leads to all of a row's text, also that between its elements.
    """

    steps: tuple[Step, ...]
    outside: tuple[Step, ...] = ()
    when: tuple[Step, ...] = ()
    unless: tuple[Step, ...] = ()


class Cut(Node, frozen=True):
    """It reads an `attribute`, or else text. traits.py has the terms in which its lists are written.

    The text begins past the first piece with a trait in `since`, and ends before the next with one in `until`. A piece
    is kept if it has a trait in `only` and none in `without`. A new value begins at a joint that has a trait in `split`
    and none in `join`. The group of the regular expression `pattern` then gives the values in each.

    `unseen` keeps hidden and struck text. `cents` puts a decimal mark before two digits that are set apart.
    `parameters` are taken out of an address. With `looks`, a value must begin in text that has one of them.
    """

    attribute: str = ""
    since: tuple[str, ...] = ()
    until: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    split: tuple[str, ...] = ()
    join: tuple[str, ...] = ()
    pattern: str = ""
    unseen: bool = False
    cents: bool = False
    parameters: tuple[str, ...] = ()
    looks: tuple[Look, ...] = ()


class Predicate(Node, frozen=True):
    """What values are published as. `meaning` is the relation that the model saw, whatever the seeds call it."""

    name: str
    basis: Basis = "label"
    relation: str | None = None
    meaning: str | None = None
    confidence: float = 1.0

    @property
    def is_believed(self) -> bool:
        return self.confidence >= ACCEPTED


class Heading(Node, frozen=True):
    """It names the section of what follows it within its ancestor, `climb` steps up."""

    path: Path
    climb: int
    cut: Cut = Cut()


class Guard(Node, frozen=True):
    """What the sample always showed around a figure.

    The element was at one of the `depths`, and had no class but these. Its box, `climb` steps up, had no more than so
    many `figures`. The path led to no more than `values` different ones, and unless `words` to a figure.
    """

    depths: tuple[int, ...]
    classes: tuple[str, ...]
    climb: int
    figures: int
    values: int
    words: bool = False


class Field(Node, frozen=True, tag="field"):
    """Values under a fixed name: all that the path leads to, or the one at `pick`.

    A `fallback` serves only where the fields before it gave nothing under that name. A `titled` value was always in the
    page's title, so that one which is not gives way to a match or a piece that is.
    """

    predicate: Predicate
    path: Path
    cut: Cut = Cut()
    pick: int | None = None
    fallback: bool = False
    guard: Guard | None = None
    titled: bool = False
    headings: tuple[Heading, ...] = ()


class Entry(Node, frozen=True):
    predicate: Predicate
    cut: Cut = Cut()


class Keyed(Node, frozen=True, tag="keyed"):
    """Values that are named by their labels, which `path` and `label` read.

    They stand on that `side` of the label within its ancestor, `climb` steps up, as far as the next label. In a row,
    the labels of a `column` are the headers above it. A label that is neither among the `entries` nor `ignored` is read
    as `other` says.
    """

    path: Path
    side: Side
    climb: int
    entries: tuple[Entry, ...]
    label: Cut = Cut()
    other: Entry | None = None
    ignored: tuple[str, ...] = ()
    headings: tuple[Heading, ...] = ()


class ListGuard(Node, frozen=True):
    """The sample's listings had at least so many `items`, under a heading with one of the `headings` as its tag."""

    items: int
    headings: tuple[str, ...]


class Rows(Node, frozen=True, tag="rows"):
    """Each element on the path begins a row, which takes up to `siblings` more. The paths of `rules` start there.

    A row has values under at least half of the `usual` names.
    """

    kind: RowKind
    path: Path
    rules: tuple[Rule, ...]
    siblings: int = 0
    usual: tuple[str, ...] = ()
    guard: ListGuard | None = None
    headings: tuple[Heading, ...] = ()


Rule = Field | Keyed | Rows


class Template(Node, frozen=True):
    """The rules for pages of one kind. All its sample `pages` gave values under the `required` names."""

    rules: tuple[Rule, ...]
    required: tuple[str, ...] = ()
    pages: int = 0


class Wrapper(Node, frozen=True):
    """`hidden_classes` tell what the site's style sheets hide or strike out. `blanks` stand for no value."""

    templates: tuple[Template, ...] = ()
    hidden_classes: tuple[str, ...] = ()
    blanks: tuple[str, ...] = ()
