"""A taught field: the wrapper's fields that give it, and whose values they are."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self, TypeVar

import msgspec
from msgspec.structs import replace

from openceres.extract.evidence.owners import THE_PAGE, OwnedPage, Owner, Scope
from openceres.extract.wrapper.cutting import Value
from openceres.extract.wrapper.language import Field, Path
from openceres.extract.wrapper.paths import whole_page
from openceres.extract.wrapper.printing import field_text
from openceres.extract.wrapper.running import Found, Runner

T = TypeVar("T")
Values = dict[Owner, list[Value]]

_SHOWN_STEPS = 5


class TaughtRule(NamedTuple):
    """Items and records are known only from a page's learned facts, so paths start at the page in any `scope`."""

    fields: Sequence[Field] = ()
    scope: Scope = "page"

    @classmethod
    def stored_in(cls, entry: Mapping[str, Any]) -> Self:
        return cls(msgspec.convert(entry.get("rules", ()), list[Field]), entry.get("scope", "page"))

    def as_stored(self) -> dict[str, Any]:
        fields = [replace(field, fallback=n > 0) for n, field in enumerate(self.fields)]
        return {"rules": msgspec.json.decode(msgspec.json.encode(fields)), "scope": self.scope}

    @property
    def is_list(self) -> bool:
        return self.fields[0].pick is None

    def values(self, page: OwnedPage) -> Values:
        """An item or a record has its own pick, and its own fallback."""
        found: Values = {}
        for field in self.fields:
            owned = defaultdict(list)
            for hit in Runner(page.view).field(replace(field, pick=None), Found(whole_page(page.view))):
                owned[page.owner_in(self.scope, hit.value.element)].append(hit.value)
            found = {key: own for key, each in owned.items() if key and (own := picked(each, field.pick))} | found
            if THE_PAGE in found:
                break
        return found

    def describe(self) -> str:
        places = ", else ".join(field_text(replace(field, path=_ending(field.path))) for field in self.fields)
        return places if self.scope == "page" else f"{places}, in each {self.scope}"


def picked(values: list[T], pick: int | None) -> list[T]:
    return values if pick is None else values[pick:][:1] if -len(values) <= pick else []


def _ending(path: Path) -> Path:
    """A path from the root is too long for a table's cell."""
    telling = [at for at, step in enumerate(path.steps) if step.names or step.after]
    first, *others = path.steps[min(telling[-2:] or [0]) :][-_SHOWN_STEPS:]
    return Path((replace(first, deep=True), *others))
