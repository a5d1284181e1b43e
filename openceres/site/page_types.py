"""The `page_types:` block of a site file."""

from collections.abc import Collection, Iterator
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, field_validator

from openceres.site.mistakes import suggest

_Name = Annotated[str, Field(min_length=1)]


def type_key(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())


class PageTypeRules(BaseModel):
    """`keep` takes the learned name or the new one. Without it, all types are kept."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)

    keep: tuple[_Name, ...] = ()
    rename: dict[_Name, _Name] = {}

    @field_validator("keep", mode="before")
    @classmethod
    def _one_type_alone(cls, keep: object) -> object:
        return [keep] if isinstance(keep, str) else keep

    def name_of(self, learned: str) -> str:
        return next((new for old, new in self.rename.items() if type_key(old) == type_key(learned)), learned)

    def published_as(self, learned: str) -> str | None:
        """None for a type that is not kept."""
        name = self.name_of(learned)
        is_kept = not self.keep or any(type_key(own) in map(type_key, (learned, name)) for own in self.keep)
        return name if is_kept else None

    def keeps(self, published: str) -> bool:
        return any(map(self.published_as, self.names_of(published)))

    def names_of(self, published: str) -> list[str]:
        """That one, and those that it was learned under."""
        return [published, *(old for old, new in self.rename.items() if new == published)]

    def unmet(self, learned: Collection[str], published: Collection[str]) -> Iterator[str]:
        """A notice for each name that means none of the site's types."""
        known = sorted({*learned, *published, *(old for old, new in self.rename.items() if new in published)})
        met = set(map(type_key, known))
        for key, names in (("keep", self.keep), ("rename", self.rename)):
            for name in (name for name in names if type_key(name) not in met):
                has = f"It has {', '.join(known) or 'none'}.{suggest(name, known)}"
                yield f"page_types.{key}: the site has no page type {name}. {has}"
