"""Paths to elements, like CSS selectors, and the ones worth trying for an element that was pointed at."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lxml.etree import _Element

_NAMING_ATTRIBUTES = ("itemprop", "property", "name", "rel", "data-testid", "data-test", "data-qa", "data-field")
_COMMON = 0.8
_ANCHORS = 5


class Step(NamedTuple):
    """To a child or, when `deep`, to any descendant. `position` counts the siblings of the tag from 1."""

    tag: str
    names: tuple[str, ...] = ()
    position: int = 0
    deep: bool = False


Path = tuple[Step, ...]


def names_of(element: _Element) -> list[str]:
    names = [f".{name}" for name in element.get("class", "").split()]
    for attribute, value in element.items():
        if attribute == "id":
            names.append(f"#{value}")
        elif attribute in _NAMING_ATTRIBUTES:
            names.append(f'[{attribute}="{value}"]')
    return names


def take_step(parents: Sequence[_Element], step: Step) -> list[_Element]:
    found: list[_Element] = []
    for parent in parents:
        below = list(parent.iterdescendants(step.tag) if step.deep else parent.iterchildren(step.tag))
        found += below[step.position - 1 : step.position] if step.position else below
    for name in step.names:
        if name[0] == ".":
            found = [element for element in found if name[1:] in element.get("class", "").split()]
        else:
            found = [element for element in found if name in names_of(element)]
    return list(dict.fromkeys(found))


def as_css(path: Path) -> str:
    steps = (
        f"{' ' if step.deep else ' > '}{step.tag}{''.join(step.names)}"
        + (f":nth-of-type({step.position})" if step.position else "")
        for step in path
    )
    return "".join(steps).lstrip(" >")


class NameCensus:
    """How many pages and elements have each name. A name of one page, such as `post-17`, is no part of a template."""

    def __init__(self, roots: Iterable[_Element]) -> None:
        self._pages: Counter[tuple[str, str]] = Counter()
        self._elements: Counter[tuple[str, str]] = Counter()
        self._sample_pages = 0
        self._recurring: dict[tuple[_Element, float], tuple[str, ...]] = {}
        for root in roots:
            named = [(str(element.tag), name) for element in root.iter("*") for name in names_of(element)]
            self._elements.update(named)
            self._pages.update(set(named))
            self._sample_pages += 1

    def recurring(self, element: _Element, share: float = 0) -> tuple[str, ...]:
        """Those on many pages first, as a state such as `sold-out` is on fewer. Among equals, the more specific."""
        if (element, share) not in self._recurring:
            least, tag = max(min(2, self._sample_pages), share * self._sample_pages), str(element.tag)
            names = [name for name in names_of(element) if self._pages[tag, name] >= least]
            names.sort(key=lambda name: (-self._pages[tag, name], self._elements[tag, name], name))
            self._recurring[element, share] = tuple(names)
        return self._recurring[element, share]

    def paths_to(self, element: _Element) -> Iterator[Path]:
        """Of paths that find the same, the earlier is less likely to go astray on a page that the sample lacks."""
        line = [*reversed(list(element.iterancestors())), element][1:]
        if not line:
            return
        common = tuple(Step(str(each.tag), self.recurring(each, _COMMON)[:1]) for each in line)
        named = tuple(Step(str(each.tag), self.recurring(each)[:1]) for each in line)
        exact = tuple(Step(str(each.tag), self.recurring(each)) for each in line)
        yield common[:-2] + named[-2:]
        yield common
        yield common[:1] + named[1:]
        yield common[:-1] + exact[-1:]
        yield common[:-4] + exact[-4:]
        for at in [at for at in reversed(range(len(line) - 1)) if named[at].names][:_ANCHORS]:
            anchor = named[at]._replace(deep=True)
            yield (anchor, *common[at + 1 :])
            yield (anchor, common[-1]._replace(deep=True))
        for name in exact[-1].names[:4]:
            yield (Step(exact[-1].tag, (name,), deep=True),)
        placed = tuple(step._replace(position=_position(each)) for step, each in zip(common, line, strict=True))
        for count in (1, 2, 3, 5, len(line)):
            yield common[:-count] + placed[-count:]
        yield placed[:-1] + common[-1:]
        yield placed[:-2] + common[-2:]


def _position(element: _Element) -> int:
    return 1 + len(list(element.itersiblings(str(element.tag), preceding=True)))
