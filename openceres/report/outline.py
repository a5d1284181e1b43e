"""Outlines the subject, labels, values and list items on a stored page."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from lxml import etree
from lxml.etree import _Element

from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.page.text import match_key
from openceres.report.sandbox import MARK_ATTRIBUTE, MARK_TAG, add_style, inert_copy, serialize

COLOURS = {"subject": "#9333ea", "label": "#d97706", "value": "#059669", "item": "#2563eb"}
_ANCHOR_TAG = f"{MARK_TAG}-anchor"
_STYLE = "\n".join(
    [
        # These come first in the cascade, for pages whose style sheets are not stored.
        "@layer openceres { html { background: white; font-family: system-ui, sans-serif } }",
        "img { max-width: 100% }",
        *(
            f'[{MARK_ATTRIBUTE}~="{role}"] {{ outline: 2px solid {colour} !important; outline-offset: 0;'
            f" border-radius: 3px; background-color: {colour}1a !important }}"
            for role, colour in COLOURS.items()
            if role != "item"
        ),
        f'[{MARK_ATTRIBUTE}~="item"] {{ outline: 2px dashed {COLOURS["item"]} !important; outline-offset: 3px }}',
        f"[{MARK_ATTRIBUTE}-at] {{ cursor: crosshair !important; user-select: text !important }}",
        f"[{MARK_ATTRIBUTE}-at]:hover:not(:has([{MARK_ATTRIBUTE}-at]:hover)) {{ outline: 2px dashed #2563eb }}",
        "::selection { color: black; background: #fde047 }",
        f"[{MARK_ATTRIBUTE}-chosen] {{ outline: 3px solid #eab308 !important; outline-offset: 1px }}",
        f"{_ANCHOR_TAG} {{ scroll-margin: 35vh }}",
        f"{_ANCHOR_TAG}[title]::before {{ content: attr(title); margin-inline-end: 6px; padding: 1px 7px; color: white;"
        f" font: 600 12px system-ui, sans-serif; border-radius: 9px; vertical-align: middle;"
        f" background: {COLOURS['item']} }}",
        f"[{MARK_ATTRIBUTE}]:has(> {_ANCHOR_TAG}:target) {{ background-color: #fde047 !important;"
        " color: black !important; outline-width: 3px !important }",
    ]
)


def outlined(page: Page, facts: Sequence[Fact], style_sheets: Mapping[str, str], numbered: bool = False) -> str:
    """The page as inert HTML. The fragment `openceres-N` leads to the value of `facts[N]`.

    Where it is `numbered`, each element tells its position in the stored page.
    """
    document, copies = inert_copy(page.root, style_sheets)
    add_style(document, _STYLE)
    for number, element in enumerate(page.root.iter() if numbered else ()):
        if element in copies:
            copies[element].set(f"{MARK_ATTRIBUTE}-at", str(number))
    marked: dict[tuple[str | None, str], _Element | None] = {}

    def mark(role: str, xpath: str | None, text: str) -> _Element | None:
        if (xpath, text) not in marked:
            source = page.element_at(xpath)
            marked[xpath, text] = _narrow(copies[source], text) if source is not None and source in copies else None
        if (element := marked[xpath, text]) is not None:
            _add_role(element, role)
        return element

    items: dict[int, list[_Element]] = defaultdict(list)
    for position, fact in enumerate(facts):
        mark("label", fact.label_xpath, fact.predicate)
        names_item = fact.item is not None and fact.object == fact.subject
        value = mark("subject" if names_item else "value", fact.xpath, fact.object)
        mark("subject", fact.subject_xpath, fact.subject)
        if value is not None:
            _add_anchor(value, id=f"openceres-{position}")
            if fact.item is not None:
                items[fact.item].append(value)
    _mark_items(items)
    return serialize(document)


def _narrow(element: _Element, text: str) -> _Element:
    """A new element around just the text or, where the text spans several, the element itself."""
    if not text.strip() or (len(element) and match_key("".join(element.itertext())) == match_key(text)):
        return element
    words = re.compile(r"\s+".join(map(re.escape, text.split())))
    for before, raw in _unmarked_text(element):
        if found := words.search(raw):
            wrapper = etree.Element(MARK_TAG)
            wrapper.text, wrapper.tail = found[0], raw[found.end() :]
            if before is None:
                element.text = raw[: found.start()]
                element.insert(0, wrapper)
            else:
                before.tail = raw[: found.start()]
                element.insert(element.index(before) + 1, wrapper)
            return wrapper
    return element


def _unmarked_text(element: _Element) -> Iterator[tuple[_Element | None, str]]:
    yield None, element.text or ""
    for child in element:
        yield child, child.tail or ""


def _mark_items(items: Mapping[int, Sequence[_Element]]) -> None:
    """An item gets its number, and a frame around the largest parts of the page that hold it and no other item."""
    holders: dict[_Element, set[int]] = defaultdict(set)
    for item, values in items.items():
        for value in values:
            for element in value.iterancestors():
                holders[element].add(item)
    for item, values in items.items():
        _add_anchor(values[0], title=str(item))
        for value in values:
            own = [above for above in value.iterancestors() if holders[above] == {item} and above.tag != "html"]
            if own:
                _add_role(own[-1], "item")


def _add_role(element: _Element, role: str) -> None:
    element.set(MARK_ATTRIBUTE, " ".join(sorted({*element.get(MARK_ATTRIBUTE, "").split(), role})))


def _add_anchor(element: _Element, **attributes: str) -> None:
    anchor = etree.Element(_ANCHOR_TAG, attributes)
    anchor.tail, element.text = element.text, None
    element.insert(0, anchor)
