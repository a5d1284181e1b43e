"""Finds the seeds' predicates among values that have no label to learn them from."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from openceres.extract.learn.seeds import aliases, comparable_forms
from openceres.extract.seed_index import SeedIndex
from openceres.page.document import Page

Key = TypeVar("Key", bound=Hashable)


class SeedMatch(NamedTuple):
    """It agrees with the seeds on this many `pages`, which are this `share` of those where both have a value."""

    predicate: str
    pages: int
    share: float


class SeedColumns:
    """The seed file's facts about the sample's pages, less those whose predicates are `settled` already."""

    def __init__(
        self, pages: Sequence[Page], subjects: Sequence[str], seeds: SeedIndex, settled: Collection[str]
    ) -> None:
        self._languages = [page.language for page in pages]
        self._by_form: list[dict[str, set[str]]] = [defaultdict(set) for _ in pages]
        self._known: list[set[str]] = [set() for _ in pages]
        for page, subject in enumerate(subjects):
            for seed in next(filter(None, map(seeds.about, aliases(subject))), ()):
                if seed.source == "file" and seed.predicate not in settled:
                    self._known[page].add(seed.predicate)
                    for form in comparable_forms(seed.object, self._languages[page]):
                        self._by_form[page][form].add(seed.predicate)

    def match(self, values: Mapping[Key, Sequence[tuple[int, str]]]) -> dict[Key, SeedMatch]:
        """`values` has each slot's texts, with their pages. A slot that agrees much less than another is left out."""
        found = {key: own for key, texts in values.items() if any(self._known) and (own := self._best(texts))}
        best: dict[str, float] = defaultdict(float)
        for own in found.values():
            best[own.predicate] = max(best[own.predicate], own.share)
        return {key: own for key, own in found.items() if own.share >= 0.75 * best[own.predicate]}

    def _best(self, texts: Sequence[tuple[int, str]]) -> SeedMatch | None:
        agreed = Counter(
            predicate
            for _, predicate in {
                (page, predicate)
                for page, text in texts
                if self._known[page]
                for form in comparable_forms(text, self._languages[page])
                for predicate in self._by_form[page].get(form, ())
            }
        )
        known = Counter(predicate for page in {page for page, _ in texts} for predicate in self._known[page])
        matches = (SeedMatch(name, pages, pages / known[name]) for name, pages in sorted(agreed.items()))
        return max((own for own in matches if own.share >= 0.5), key=lambda own: own.pages, default=None)
