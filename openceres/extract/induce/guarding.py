"""Notes what the sample always showed around a field's figure."""

from collections.abc import Sequence
from typing import NamedTuple

from lxml.etree import _Element
from msgspec.structs import replace

from openceres.extract.wrapper.cutting import cut_within, region_of
from openceres.extract.wrapper.guards import classes_of, depth_of, figures_in
from openceres.extract.wrapper.language import SUBJECT, Field, Guard, ListGuard, Rows, Rule
from openceres.extract.wrapper.paths import Scope, follow
from openceres.extract.wrapper.running import row_scopes
from openceres.extract.wrapper.view import PageView, ancestor
from openceres.page.strings import digit_share, has_digit
from openceres.page.text import shown_key

_LONGEST_FIGURE = 40
_LARGEST_BOX = 12
_FARTHEST_BOX = 2


class _Seen(NamedTuple):
    view: PageView
    element: _Element
    text: str
    values: int


def with_guards(rules: Sequence[Rule], scopes: Sequence[Scope]) -> tuple[Rule, ...]:
    def guarded(rule: Rule) -> Rule:
        if isinstance(rule, Rows):
            rows = [row for scope in scopes for row in row_scopes(rule, scope)]
            guard = _list_guard(rule, scopes) if rule.kind == "item" else None
            return replace(rule, rules=with_guards(rule.rules, rows), guard=guard)
        if isinstance(rule, Field) and rule.predicate.name == SUBJECT:
            seen = _seen(rule, scopes)
            return replace(rule, titled=all(shown_key(own.text) in shown_key(own.view.page.title) for own in seen))
        return replace(rule, guard=_guard(rule, scopes)) if isinstance(rule, Field) else rule

    return tuple(map(guarded, rules))


def _list_guard(rule: Rows, scopes: Sequence[Scope]) -> ListGuard | None:
    lists = [(scope.view, heads) for scope in scopes if (heads := follow(rule.path, scope))]
    headings = {view.heading_tag(heads[0]) for view, heads in lists}
    return ListGuard(min(len(heads) for _, heads in lists), tuple(sorted(headings))) if lists else None


def _seen(field: Field, scopes: Sequence[Scope]) -> list[_Seen]:
    """The one value that the field takes in each scope. Nothing for a field that takes all."""
    seen = []
    for scope in scopes:
        values = [(own, value.text) for own in follow(field.path, scope) for value in cut_within(field.cut, scope, own)]
        if field.pick is not None and -len(values) <= field.pick < len(values):
            seen.append(_Seen(scope.view, *values[field.pick], len({text for _, text in values})))
    return seen


def _guard(field: Field, scopes: Sequence[Scope]) -> Guard | None:
    """Only of a single, short figure. In the wrong place it still looks right, which a text seldom does."""
    if field.cut.attribute or not field.path.steps or field.predicate.relation == "name":
        return None
    seen = _seen(field, scopes)
    figures = sum(len(own.text) <= _LONGEST_FIGURE and digit_share(own.text) > 0.15 for own in seen)
    # One row does not show what always holds in its column.
    fewest = 1 if all(scope.head is None for scope in scopes) else 2
    if len(seen) < fewest or figures < 0.8 * len(seen):
        return None
    climb = next((steps for steps in range(_FARTHEST_BOX, 0, -1) if _is_box(seen, steps)), 0)
    return Guard(
        depths=tuple(sorted({depth_of(own.element) for own in seen})),
        classes=tuple(sorted({name for own in seen for name in classes_of(own.element)})),
        climb=climb,
        figures=max(figures_in(ancestor(own.element, climb)) for own in seen),
        values=max(own.values for own in seen),
        words=not all(has_digit(own.text) for own in seen),
    )


def _is_box(seen: Sequence[_Seen], climb: int) -> bool:
    """It is small, and has much the same number of figures everywhere, which one with names or prose in it has not."""
    boxes = [(own.view, ancestor(own.element, climb)) for own in seen]
    regions = (region_of(view, box) for view, box in boxes)
    is_small = all(own and len(own.pieces) <= _LARGEST_BOX and own.root.tag not in ("main", "body") for own in regions)
    return is_small and len({figures_in(box) for _, box in boxes}) <= 2
