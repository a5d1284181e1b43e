"""Known facts, looked up by subject."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from openceres.page.text import match_key


class Seed(NamedTuple):
    """A known fact from a seed `file`, a page's own `markup` or another site in the `kb`. It names a relation."""

    subject: str
    predicate: str
    object: str
    source: Literal["file", "markup", "kb"] = "file"


class SeedIndex:
    def __init__(self, seeds: Iterable[Seed] = ()) -> None:
        by_spelling: dict[str, list[Seed]] = defaultdict(list)
        for seed in seeds:
            by_spelling[seed.subject].append(seed)
        self._by_key: dict[str, list[Seed]] = {}
        for subject in sorted(by_spelling):
            self._by_key.setdefault(match_key(subject), []).extend(by_spelling[subject])

    def about(self, subject: str) -> list[Seed]:
        """The facts of the entity with this name, whatever its case, spacing and punctuation."""
        return self._by_key.get(match_key(subject), [])

    def all(self) -> Iterable[Seed]:
        return (seed for seeds in self._by_key.values() for seed in seeds)

    def __bool__(self) -> bool:
        return bool(self._by_key)
