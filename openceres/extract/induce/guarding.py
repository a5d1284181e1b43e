"""Notes what the sample always showed around a field's figure."""

from collections.abc import Sequence

from msgspec.structs import replace

from openceres.extract.induce.marks import Marked
from openceres.extract.wrapper.cutting import cut_within
from openceres.extract.wrapper.guards import classes_of, depth_of, figures_in
from openceres.extract.wrapper.language import SUBJECT, Field, Guard
from openceres.extract.wrapper.paths import follow
from openceres.extract.wrapper.view import ancestor
from openceres.page.strings import digit_share, has_digit

_LONGEST_FIGURE = 40
_LARGEST_BOX = 12
_FARTHEST_BOX = 2


def guarded(field: Field, sample: Sequence[Marked]) -> Field:
    """Only a single, short figure. In the wrong place it still looks right, which a text seldom does."""
    if field.pick is None or field.cut.attribute or not field.path.steps or field.predicate.name == SUBJECT:
        return field
    seen = []
    for marked in sample:
        elements = follow(field.path, marked.scope)
        values = [(own, value.text) for own in elements for value in cut_within(field.cut, marked.scope, own)]
        if -len(values) <= field.pick < len(values):
            seen.append((marked.view, *values[field.pick], len({text for _, text in values})))
    figures = sum(len(text) <= _LONGEST_FIGURE and digit_share(text) > 0.15 for _, _, text, _ in seen)
    if not seen or figures < 0.8 * len(seen) or field.predicate.relation == "name":
        return field

    def is_small(climb: int) -> bool:
        boxes = (view.parts[ancestor(element, climb)] for view, element, _, _ in seen)
        return all(box.end - box.start <= _LARGEST_BOX and box.tag not in ("main", "body") for box in boxes)

    climb = next((steps for steps in range(_FARTHEST_BOX, 0, -1) if is_small(steps) and _is_tight(seen, steps)), 0)
    guard = Guard(
        depths=tuple(sorted({depth_of(element) for _, element, _, _ in seen})),
        classes=tuple(sorted({name for _, element, _, _ in seen for name in classes_of(element)})),
        climb=climb,
        figures=max(figures_in(ancestor(element, climb)) for _, element, _, _ in seen),
        values=max(count for *_, count in seen),
        words=not all(has_digit(text) for _, _, text, _ in seen),
    )
    return replace(field, guard=guard)


def _is_tight(seen: Sequence[tuple[object, object, str, int]], climb: int) -> bool:
    """A box with names or prose in it has any number of figures."""
    return len({figures_in(ancestor(element, climb)) for _, element, _, _ in seen}) <= 2  # type: ignore[arg-type]
