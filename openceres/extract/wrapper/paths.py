"""Follows a path."""

from collections.abc import Sequence
from typing import NamedTuple

from lxml.etree import _Element

from openceres.extract.wrapper.language import Path, Step
from openceres.extract.wrapper.view import PageView, ancestor


class Scope(NamedTuple):
    """Where paths start: the whole page, or the row from `head` up to `end`. A first step leads to the `roots`."""

    view: PageView
    roots: Sequence[_Element]
    head: _Element | None = None
    end: _Element | None = None


def whole_page(view: PageView) -> Scope:
    return Scope(view, [view.page.root])


def follow(path: Path, scope: Scope) -> list[_Element]:
    """In the page's order."""
    view = scope.view
    if scope.head is not None:
        return _follow(path, scope) if path.steps else [ancestor(scope.head, 1)]
    if (found := view.found.get(path)) is None:
        found = view.found[path] = _follow(path, scope)
    return found


def _follow(path: Path, scope: Scope) -> list[_Element]:
    view = scope.view
    if path.when or path.unless:
        has = [bool(view.everywhere(step.tag, *step.names)) for step in (*path.when, *path.unless)]
        if not all(has[: len(path.when)]) or any(has[len(path.when) :]):
            return []
    found = _first(path.steps[0], scope)
    is_ordered = True
    for step in path.steps[1:]:
        if not found:
            return found
        # Elements within one another give their descendants twice, or out of turn.
        is_ordered = is_ordered and (len(found) == 1 or not _are_nested(found))
        if step.deep:
            found = [inner for outer in found for inner in outer.iterdescendants(step.tag)]
        else:
            # A slice is much faster to get than lxml's own iterator.
            found = [inner for outer in found for inner in outer[:] if step.tag in ("*", inner.tag)]
        found = _passing(step, found, scope)
    for step in path.outside:
        found = [e for e in found if not _passing(step, list(e.iterancestors(step.tag)), scope)]
    return found if is_ordered or len(found) < 2 else sorted(set(found), key=view.order)


def _first(step: Step, scope: Scope) -> list[_Element]:
    if not step.deep:
        found = [root for root in scope.roots if step.tag in ("*", root.tag)]
    elif scope.head is None:
        found = scope.view.everywhere(step.tag, *step.names[:1])
    else:
        found = [element for root in scope.roots for element in root.iter(step.tag)]
    return _passing(step, found, scope)


def _passing(step: Step, found: list[_Element], scope: Scope) -> list[_Element]:
    if not found:
        return found
    view = scope.view
    for name in step.names:
        if name[0] == ".":
            own = name[1:]
            found = [e for e in found if own in (classes := e.get(b"class", "")) and own in classes.split()]
        else:
            found = [e for e in found if view.has(e, name)]
    for name in step.lacks:
        found = [e for e in found if not view.has(e, name)]
    if step.nth:
        found = [e for e in found if _is_nth(e, step.nth, scope)]
    if step.after:
        found = [e for e in found if view.text_before(e) == step.after]
    if step.under:
        found = [e for e in found if view.heading_before(e) == step.under]
    return found


def _is_nth(element: _Element, nth: int, scope: Scope) -> bool:
    if element in scope.roots:
        return len(scope.roots) >= abs(nth) and scope.roots[nth - (nth > 0)] is element
    tag, wanted = element.tag, abs(nth) - 1
    sibling: _Element | None = element
    while wanted >= 0 and sibling is not None:
        sibling = sibling.getprevious() if nth > 0 else sibling.getnext()
        wanted -= sibling is not None and sibling.tag == tag
    return wanted == 0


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
