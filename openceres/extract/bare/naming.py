"""Names a bare slot. A name depends on the slot alone, so it stays the same when a site is learned again."""

import re
from collections import Counter
from collections.abc import Sequence

from openceres.extract.bare.slots import BareSlot, Sighting
from openceres.page.reader import Part

_PUBLISHED = re.compile(r"publi|posted|submitted|veröffent|pubblic|опублик|发布|公開", re.IGNORECASE)
_MODIFIED = re.compile(r"updat|modifi|revised|edited|aktualis|actualiz|à jour|обновл|更新", re.IGNORECASE)
# A name that a developer chose, and not one that a tool generated or that only sets a style.
_CHOSEN = re.compile(r"[A-Za-z][a-z]{2,}(?:(?:[_-]+[A-Za-z]|[A-Z])[a-z]+)*")
_STYLING = re.compile(
    r"(?:text|font|bg|col|flex|grid|items|justify|align|pull|float|border|rounded|clear|css|js|is|has)(?:-.*)?"
    r"|row|container|wrapper|inner|left|right|center|small|large|bold|block|inline|active|clearfix"
)


def name_slot(slot: BareSlot, sightings: Sequence[Sighting]) -> tuple[str, str | None]:
    """Its predicate and its relation."""
    if slot.kind == "date":
        words = " ".join(f"{span.values[0]} {span.part.classes}" for _, span, _ in sightings[:5])
        told = [name for name, cue in (("datePublished", _PUBLISHED), ("dateModified", _MODIFIED)) if cue.search(words)]
        return (told[0], told[0]) if told else ("date", None)
    if slot.kind != "other":
        relation = sightings[0].span.relation or slot.kind
        return relation, relation
    names = Counter(name for sighting in sightings for name in _names_near(sighting.span.part))
    # Among names on all pages, the first. A state such as `open` is on fewer.
    name = max(names, key=names.__getitem__, default="text")
    return name + (f"_{slot.rank + 1}" if slot.rank else ""), None


def name_field(slot: BareSlot, sightings: Sequence[Sighting], position: int) -> str:
    return f"{name_slot(slot._replace(kind='other'), sightings)[0]}_part_{position + 1}"


def _names_near(part: Part) -> list[str]:
    """The classes and id of the nearest element that has any, followed by the tags from there, if it holds more."""
    below: list[str] = []
    for outer in part.lineage():
        names = [*outer.classes.split(), outer.element.get("id", "")]
        chosen = [name for name in names if _CHOSEN.fullmatch(name) and not _STYLING.fullmatch(name)]
        if chosen or outer.tag in ("h1", "main", "body"):
            words = (re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]+", "_", name).lower() for name in chosen or [outer.tag])
            is_wrapper = (outer.start, outer.end) == (part.start, part.end)
            return ["_".join([own, *([] if is_wrapper else below[:2])]) for own in words]
        below.insert(0, outer.tag)
    return []
