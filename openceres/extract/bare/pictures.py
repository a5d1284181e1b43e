"""A page's pictures. Most hold no text and so have no place: an XPath stands for one."""

import re
from collections.abc import Iterator
from itertools import islice

from lxml.etree import _Element

from openceres.extract.bare.spans import Span
from openceres.page.document import Page
from openceres.page.pictures import address_of
from openceres.page.reader import PageText

_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z_-]*")
_PLAIN_TAG = re.compile(r"[a-z][a-z\d-]*")
_NAMED_STEPS = 2
# An XPath cannot have many more steps than this.
_DEEPEST = 100
_MOST_PICTURES = 500


def path_of(picture: _Element) -> str:
    """The tags down to the picture, and the first class or the id of the nearest elements that have one."""
    steps, named = [], 0
    for element in (picture, *picture.iterancestors()):
        step = str(element.tag) if _PLAIN_TAG.fullmatch(str(element.tag)) else "*"
        for attribute in ("class", "id") if named < _NAMED_STEPS and step not in ("body", "html") else ():
            if name := next(filter(_PLAIN_NAME.fullmatch, element.get(attribute, "").split()), None):
                step, named = f"{step}[contains(@{attribute}, '{name}')]", named + 1
                break
        steps.append(step)
    return "/" + "/".join(reversed(steps))


def picture_spans(page: Page, text: PageText) -> Iterator[tuple[str, Span]]:
    """Each with its path. Its part stands where the picture does among the pieces."""
    parts = {part.element: part for part in text.parts}
    for picture in islice(page.root.iter("img"), _MOST_PICTURES):
        lineage = [picture, *picture.iterancestors()]
        if len(lineage) <= _DEEPEST and (address := address_of(picture)):
            outer = next(steps for steps, element in enumerate(lineage) if element in parts)
            part = parts[lineage[outer]]
            earlier = (parts[e].end for e in lineage[outer - 1].itersiblings(preceding=True) if e in parts)
            start = next(earlier, part.start)
            for element in reversed(lineage[:outer]):
                part = part.child(element, str(element.tag), element.get("class", ""), start)
            if not any(element.tag in ("noscript", "template") for element in lineage[:outer]):
                yield path_of(picture), Span("image", "", part, (), [page.resolve(address)])
