"""A repeating group that is taught by one example row: the rules that read its records, and their facts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple, Self

import msgspec

from openceres.extract.wrapper.language import Rows
from openceres.extract.wrapper.paths import whole_page
from openceres.extract.wrapper.printing import as_css
from openceres.extract.wrapper.reading import link_of
from openceres.extract.wrapper.running import Found, Runner
from openceres.extract.wrapper.view import PageView
from openceres.page.fact import Fact


class TaughtGroup(NamedTuple):
    rules: Sequence[Rows] = ()

    @classmethod
    def stored_in(cls, entry: Mapping[str, Any]) -> Self:
        return cls(msgspec.convert(entry.get("rules", ()), list[Rows]))

    def as_stored(self) -> dict[str, Any]:
        return {"rules": msgspec.json.decode(msgspec.json.encode(self.rules)), "scope": "group"}

    def rows(self, view: PageView) -> list[Found]:
        return Runner(view).run(self.rules, Found(whole_page(view))).rows

    def describe(self) -> str:
        return f"each {' and '.join(as_css(rule.path) for rule in self.rules)}"


def with_group(view: PageView, facts: Sequence[Fact], name: str, rows: Sequence[Found], topic: Fact) -> list[Fact]:
    """The rows take the place of what was learned within them, and of other records under that name."""
    page = view.page
    frames = tuple(f"{page.xpath(root)}/" for row in rows for root in row.scope.roots)
    kept = [
        fact
        for fact in facts
        if fact.basis == "taught"
        or not (f"{fact.xpath}/".startswith(frames) or (fact.record is not None and fact.section == (name,)))
    ]
    numbers = dict(zip(dict.fromkeys(fact.record for fact in kept if fact.record), count(1), strict=False))
    kept = [replace(fact, record=numbers[fact.record]) if fact.record else fact for fact in kept]
    cells = (
        replace(
            topic,
            predicate=hit.predicate.name,
            object=hit.value.text,
            xpath=page.xpath(hit.value.element),
            object_url=link_of(page, hit.value.text, hit.value.pieces),
            record=number,
        )
        for number, row in enumerate(rows, len(numbers) + 1)
        for hit in row.hits
    )
    return [*kept, *(replace(cell, section=(name,), basis="taught") for cell in cells)]
