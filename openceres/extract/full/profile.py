"""What a site's pages have in common: the strings, classes and styles that belong to the template."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

# A string on this share of a template's pages is the template's, not the entity's.
CONSTANT_SHARE = 0.6


@dataclass
class SiteProfile:
    pages: int = 0
    # The share of a template's pages that show the string, for strings on more than one page. Short strings
    # also count with each number as 0.
    shares: Mapping[str, float] = field(default_factory=dict)
    classes: frozenset[str] = frozenset()
    # Styles that the browser never showed, as a style sheet hides them.
    unseen_styles: frozenset[str] = frozenset()
    # Styles whose text recurs and leads on to text of another style.
    label_styles: frozenset[str] = frozenset()
    # Links and buttons such as "See more", which recur beside values without being one, each with its styles.
    controls: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return {name: sorted(value) if isinstance(value, frozenset) else value for name, value in vars(self).items()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> SiteProfile:
        values: dict[str, Any] = {k: frozenset(v) if isinstance(v, list) else v for k, v in stored.items()}
        return cls(**values)
