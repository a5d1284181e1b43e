"""Which elements a site's style sheets hide or strike out, told without a browser.

A rule is a class attribute. Where a state decides, such as `sold-out` on an ancestor, the rule ends in that class,
after `_UNLESS` or `_WITHIN`. A rule that ends in `_STRUCK` does not hide.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from lxml.etree import _Element

from openceres.page.appearance import Style

_UNLESS, _WITHIN, _STRUCK = "\nunless ", "\nwithin ", "\nstruck"


class Condition(NamedTuple):
    style: int
    state: str
    holds_within: bool

    def style_of(self, element: _Element) -> int:
        return self.style * (not self.state or (self.state in _states_of(element)) == self.holds_within)


def striking_rules(struck: Iterable[_Element], plain: Iterable[_Element]) -> set[str]:
    """From the elements that hold struck text, and those that hold other shown text."""
    found = {element.get("class", "") for element in struck} - {element.get("class", "") for element in plain}
    return {classes + _STRUCK for classes in found if classes}


def hiding_rules(shown: Iterable[_Element], hidden: Iterable[_Element]) -> Iterator[str]:
    """From the elements that a browser showed, and those that it did not although it showed their parents."""
    seen: dict[str, list[_Element]] = defaultdict(list)
    unseen: dict[str, list[set[str]]] = defaultdict(list)
    for element in shown:
        seen[element.get("class", "")].append(element)
    for element in hidden:
        unseen[element.get("class", "")].append(_states_of(element))
    for classes, hiding in unseen.items():
        if classes and not seen[classes]:
            yield classes
        elif classes:
            showing = list(map(_states_of, seen[classes]))
            for joint, has, lacks in ((_UNLESS, showing, hiding), (_WITHIN, hiding, showing)):
                if states := set.intersection(*has).difference(*lacks):
                    yield classes + joint + min(states)
                    break


@lru_cache(maxsize=64)
def conditions_of(rules: frozenset[str]) -> Mapping[str, Condition]:
    """By class attribute. Hiding goes before striking out."""
    struck = {rule.removesuffix(_STRUCK): Condition(int(Style.STRUCK), "", False) for rule in rules if _STRUCK in rule}
    parts = (rule.partition(_WITHIN if _WITHIN in rule else _UNLESS) for rule in rules if _STRUCK not in rule)
    return struck | {classes: Condition(int(Style.HIDDEN), state, joint == _WITHIN) for classes, joint, state in parts}


def _states_of(element: _Element) -> set[str]:
    """The classes of its parent and grandparent. Those further up, such as a page's id, would tell by chance."""
    parent = element.getparent()
    near = () if parent is None else (parent, parent.getparent())
    return {name for outer in near if outer is not None for name in outer.get("class", "").split()}
