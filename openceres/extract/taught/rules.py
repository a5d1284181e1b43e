"""What is learned from an example: the ways to a field's values, as data."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from openceres.extract.taught.cuts import apply_cut
from openceres.extract.taught.owners import THE_PAGE, Owner, Scope
from openceres.extract.taught.paths import Path, Step, as_css
from openceres.extract.taught.shown import ShownPage, Text
from openceres.page.appearance import Style


class Hit(NamedTuple):
    value: str
    source: Text


Hits = dict[Owner, list[Hit]]


class Way(NamedTuple):
    """Of the texts at `path` that have the `label` and pass the `cut`, it takes the one at `pick`, or all for None.

    `style` tells whether the example was hidden or struck out.
    """

    path: Path
    grain: str
    scope: Scope = "page"
    style: int = 0
    label: str = ""
    cut: str = ""
    pick: int | None = 0

    def texts(self, page: ShownPage) -> dict[Owner, list[Text]]:
        found: dict[Owner, list[Text]] = defaultdict(list)
        # A tab that is closed on one page may be open on the next.
        styles = {self.style, self.style & ~int(Style.HIDDEN)}
        for element in page.find(self.path):
            owner = THE_PAGE if self.scope == "page" else page.owner(element)
            if owner.scope == self.scope:
                found[owner] += [t for t in page.texts(element, self.grain) if t.style in styles]
        return found

    def labelled(self, page: ShownPage, texts: Iterable[Text]) -> list[Text]:
        return [text for text in texts if not self.label or page.label(text, self.pick is None).text == self.label]

    def cut_out(self, texts: Iterable[Text]) -> list[Hit]:
        return [Hit(value, text) for text in texts for value in apply_cut(self.cut, text.text)]

    def picked(self, hits: list[Hit]) -> list[Hit]:
        return hits if self.pick is None else hits[self.pick :][:1] if -len(hits) <= self.pick else []

    def hits(self, page: ShownPage) -> Hits:
        found = {owner: self.picked(self.cut_out(self.labelled(page, t))) for owner, t in self.texts(page).items()}
        return {owner: hits for owner, hits in found.items() if hits}

    def describe(self) -> str:
        named = [at for at, step in enumerate(self.path) if step.names]
        words = [as_css(self.path[min(named[-2:] or [0]) :][-5:]) + (self.grain if self.grain[0] == "@" else "")]
        if self.label:
            words.append(f'beside "{self.label}"')
        if self.pick:
            words.append(f"number {self.pick + 1}" if self.pick > 0 else f"number {-self.pick} from the end")
        if self.cut:
            words.append("part of the text")
        return ", ".join(words + ([] if self.scope == "page" else [f"in each {self.scope}"]))


class FieldRule(NamedTuple):
    """A later way serves only where the earlier ones find nothing."""

    ways: Sequence[Way]

    def hits(self, page: ShownPage) -> Hits:
        found: Hits = {}
        for way in self.ways:
            if THE_PAGE not in found:
                found = way.hits(page) | found
        return found

    def to_data(self) -> list[dict[str, Any]]:
        return [way._asdict() | {"path": [step._asdict() for step in way.path]} for way in self.ways]

    @classmethod
    def from_data(cls, ways: Sequence[Mapping[str, Any]]) -> Self:
        def path(steps: Sequence[dict[str, Any]]) -> Path:
            return tuple(Step(**step)._replace(names=tuple(step["names"])) for step in steps)

        return cls([Way(**{**way, "path": path(way["path"])}) for way in ways])
