"""A field that is taught by its label: the rules that read its values, and their facts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import msgspec

from openceres.extract.wrapper.language import Field, Keyed
from openceres.extract.wrapper.paths import whole_page
from openceres.extract.wrapper.printing import as_css
from openceres.extract.wrapper.reading import link_of
from openceres.extract.wrapper.running import Found, Hit, Runner
from openceres.extract.wrapper.view import PageView
from openceres.page.fact import Fact
from openceres.page.text import shown_key


class TaughtLabel(NamedTuple):
    rules: Sequence[Field | Keyed] = ()

    @classmethod
    def stored_in(cls, entry: Mapping[str, Any]) -> Self:
        return cls(msgspec.convert(entry.get("rules", ()), list[Field | Keyed]))

    def as_stored(self) -> dict[str, Any]:
        return {"rules": msgspec.json.decode(msgspec.json.encode(self.rules)), "scope": "label"}

    def hits(self, view: PageView) -> list[Hit]:
        return Runner(view).run(self.rules, Found(whole_page(view))).hits

    def describe(self) -> str:
        return f"with its label, at {' and '.join(as_css(rule.path) for rule in self.rules)}"


def with_labelled(view: PageView, facts: Sequence[Fact], name: str, hits: Sequence[Hit], topic: Fact) -> list[Fact]:
    """The values take the place of the unlabelled ones and the records within them, and keep what those mean."""
    page, kept, added = view.page, list(facts), []
    for hit in {hit.value.text: hit for hit in hits}.values():
        text, xpath = hit.value.text, page.xpath(hit.value.element)
        within = [fact for fact in kept if _is_within(fact, text, xpath)]
        kept = [fact for fact in kept if fact not in within]
        added.append(
            replace(
                topic,
                predicate=name,
                object=text,
                xpath=xpath,
                object_url=link_of(page, text, hit.value.pieces),
                label_xpath=None if hit.label is None else page.xpath(hit.label),
                stated=next((fact.stated for fact in within if fact.stated and fact.record is None), None),
            )
        )
    return [*kept, *added]


def _is_within(fact: Fact, text: str, xpath: str) -> bool:
    """A price or the like stays, where the value says more than that."""
    if fact.item or fact.basis == "taught" or (fact.basis == "label" and not fact.record):
        return False
    is_there = f"{fact.xpath}/".startswith(f"{xpath}/") or xpath.startswith(f"{fact.xpath}/")
    if fact.record or fact.relation in (None, "description"):
        return is_there and shown_key(fact.object) in shown_key(text)
    return is_there and shown_key(fact.object) == shown_key(text)
