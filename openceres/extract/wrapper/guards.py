"""Tells whether a figure stands as it always did in the sample."""

import re
from collections.abc import Sequence
from itertools import filterfalse

from lxml import etree
from lxml.etree import _Element

from openceres.extract.wrapper.cutting import Value
from openceres.extract.wrapper.language import Guard, ListGuard
from openceres.extract.wrapper.view import PageView, ancestor
from openceres.page.strings import has_digit

# A pattern that opens with one character, and not with a repeat, is searched for much faster.
_FIGURE = re.compile(r"\d\d*(?:[.,'’ \u00a0\u202f]\d+)*")
_TEXTS = etree.XPath(".//text()[not(parent::script or parent::style)]", smart_strings=False, regexp=False)


def objection(guard: Guard, element: _Element, values: Sequence[Value]) -> str | None:
    """`element` gave the value that is taken, and `values` are all that the path led to."""
    texts = {value.text for value in values}
    if len(texts) > guard.values:
        return "has several values"
    if not guard.words and not any(map(has_digit, texts)):
        return "has no figure"
    if depth_of(element) not in guard.depths or not classes_of(element).issubset(guard.classes):
        return "stands in other markup"
    if figures_in(ancestor(element, guard.climb)) > guard.figures:
        return "has a new figure beside it"
    return None


def is_a_box(guard: ListGuard, view: PageView, heads: Sequence[_Element]) -> bool:
    """A few cards under a lesser heading stand beside a topic. A listing's last page has them in the usual spot."""
    return 0 < len(heads) < guard.items and view.heading_tag(heads[0]) not in guard.headings


def depth_of(element: _Element) -> int:
    return len(list(element.iterancestors()))


def classes_of(element: _Element) -> set[str]:
    """A class with a number in it is most often that of one product or one rating."""
    return set(filterfalse(has_digit, element.get(b"class", "").split()))


def figures_in(box: _Element) -> int:
    return len(_FIGURE.findall("|".join(_TEXTS(box)) if len(box) else box.text or ""))
