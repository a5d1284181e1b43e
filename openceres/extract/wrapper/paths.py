"""Follows a path."""

from collections.abc import Sequence
from functools import lru_cache

from lxml.etree import _Element
from msgspec import Struct

from openceres.extract.wrapper.language import Path, Step
from openceres.extract.wrapper.view import PageView, ancestor


class Scope(Struct, eq=False):
    """Where paths start: the whole page, or the row from `head` up to `end`. A first step leads to the `roots`.

    `reached` keeps where paths have led from here.
    """

    view: PageView
    roots: Sequence[_Element]
    head: _Element | None = None
    end: _Element | None = None
    reached: dict[object, list[_Element]] = {}


class _Leg(Struct, eq=False):
    """A step within its path. Paths that begin alike share their legs, which a scope walks once.

    `classes` and `others` are the step's names. A `choosy` step asks for more than a tag and classes.
    """

    step: Step
    classes: tuple[str, ...]
    others: tuple[str, ...]
    is_choosy: bool


def whole_page(view: PageView) -> Scope:
    return Scope(view, [view.page.root], None, None, view.reached)


def follow(path: Path, scope: Scope) -> list[_Element]:
    """In the page's order. The list is shared, and not to be changed."""
    if not path.steps:
        return [ancestor(scope.head, 1)] if scope.head is not None else []
    if (path.when or path.unless) and not _applies(path, scope.view):
        return []
    legs, reached, found = _legs(path), scope.reached, None
    for leg in legs:
        if (known := reached.get(leg)) is None:
            known = reached[leg] = _walk(leg, found, scope)
        if not (found := known):
            return found
    assert found
    if path.outside:
        found = _outside(path.outside, found, scope)
    return sorted(set(found), key=scope.view.order) if len(found) > 1 and _may_stray(legs, scope) else found


@lru_cache(maxsize=4096)
def _legs(path: Path) -> tuple[_Leg, ...]:
    legs: list[_Leg] = []
    for step in path.steps:
        legs.append(_leg(legs[-1] if legs else None, step))
    return tuple(legs)


@lru_cache(maxsize=8192)
def _leg(before: _Leg | None, step: Step) -> _Leg:
    """The leg `before` only tells the cache which paths begin alike."""
    classes = tuple(name[1:] for name in step.names if name[0] == ".")
    others = tuple(name for name in step.names if name[0] != ".")
    return _Leg(step, classes, others, bool(others or step.lacks or step.nth or step.after or step.under))


def _applies(path: Path, view: PageView) -> bool:
    has = [bool(view.everywhere(step.tag, *step.names)) for step in (*path.when, *path.unless)]
    return all(has[: len(path.when)]) and not any(has[len(path.when) :])


def _outside(steps: Sequence[Step], found: list[_Element], scope: Scope) -> list[_Element]:
    for step in steps:
        found = [e for e in found if not _passing(_leg(None, step), list(e.iterancestors(step.tag)), scope)]
    return found


def _walk(leg: _Leg, starts: list[_Element] | None, scope: Scope) -> list[_Element]:
    step, found = leg.step, []
    if starts is None:
        found = _first(step, scope)
    elif step.deep:
        for outer in starts:
            if len(outer):
                found += outer.iterdescendants(step.tag)
    else:
        for outer in starts:
            # A slice is much faster to get than lxml's own iterator.
            found += outer[:]
        found = _tagged(step.tag, found)
    return _passing(leg, found, scope) if found and (leg.classes or leg.is_choosy) else found


def _first(step: Step, scope: Scope) -> list[_Element]:
    tag, roots = step.tag, scope.roots
    if not step.deep:
        return _tagged(tag, list(roots))
    if scope.head is None:
        return scope.view.everywhere(tag, *step.names[:1])
    if (found := scope.reached.get(tag)) is None:
        found = scope.reached[tag] = list(roots[0].iter(tag)) if len(roots) == 1 else _tagged(tag, _all_of(scope))
    return found


def _all_of(row: Scope) -> list[_Element]:
    """One walk over a row's cells costs less than one for each tag."""
    if (found := row.reached.get(None)) is None:
        found = row.reached[None] = []
        for root in row.roots:
            found += root.iter() if len(root) else (root,)
    return found


def _tagged(tag: str, elements: list[_Element]) -> list[_Element]:
    if tag == "*":
        return elements
    found = []
    for element in elements:
        if element.tag == tag:
            found.append(element)
    return found


def _passing(leg: _Leg, found: list[_Element], scope: Scope) -> list[_Element]:
    for name in leg.classes:
        found = _of_class(name, found)
    return _chosen(leg, found, scope) if found and leg.is_choosy else found


def _of_class(name: str, elements: list[_Element]) -> list[_Element]:
    found = []
    for element in elements:
        if name in (classes := element.get(b"class", "")) and name in classes.split():
            found.append(element)
    return found


def _chosen(leg: _Leg, found: list[_Element], scope: Scope) -> list[_Element]:
    step, view = leg.step, scope.view
    for name in leg.others:
        found = [element for element in found if view.has(element, name)]
    for name in step.lacks:
        found = [element for element in found if not view.has(element, name)]
    if step.nth:
        found = _at_position(step.nth, found, scope)
    if step.after:
        found = [element for element in found if view.text_before(element) == step.after]
    if step.under:
        found = [element for element in found if view.heading_before(element) == step.under]
    return found


def _may_stray(legs: Sequence[_Leg], scope: Scope) -> bool:
    """Elements within one another give their descendants twice, or out of turn. Only a deep step finds such."""
    return any(leg.step.deep and len(found := scope.reached[leg]) > 1 and _are_nested(found) for leg in legs[:-1])


def _at_position(nth: int, elements: list[_Element], scope: Scope) -> list[_Element]:
    """The roots count as one another's only siblings."""
    found, roots, place = [], scope.roots, abs(nth)
    beside = _Element.getprevious if nth > 0 else _Element.getnext
    for element in elements:
        if element in roots:
            count = place * (len(roots) >= place and roots[nth - (nth > 0)] is element)
        else:
            tag, count, sibling = element.tag, 1, beside(element)
            while sibling is not None and (count := count + (sibling.tag == tag)) <= place:
                sibling = beside(sibling)
        if count == place:
            found.append(element)
    return found


def _are_nested(elements: Sequence[_Element]) -> bool:
    """No ancestor is looked at twice."""
    known, seen = set(elements), set()
    for element in elements:
        outer = element.getparent()
        while outer is not None and outer not in seen:
            if outer in known:
                return True
            seen.add(outer)
            outer = outer.getparent()
    return False
