"""Elements that a reader sees otherwise than their text nodes suggest."""

import re
from collections.abc import Iterator
from enum import IntFlag
from functools import lru_cache

from lxml.etree import XPath, _Element


class Style(IntFlag):
    """What an element's class or style attribute says of it."""

    HIDDEN = 1
    SPOKEN = 2
    STRUCK = 4
    ICON = 8
    RAISED = 16


_BY_CLASS = {
    Style.HIDDEN: r"[\w-]*(?:tooltip|popover)[_-]*(?:content|text|body|inner)",
    Style.SPOKEN: r"sr-only|visually-?hidden|screen-?reader[\w-]*|[\w-]*offscreen|show-for-sr|sortkey|MJX_Assistive\w*",
    Style.STRUCK: r"line-through|text-decoration-line-through|[\w-]*strike[\w-]*",
    Style.ICON: r"material-(?:icons|symbols)[\w-]*|mat-icon|google-symbols|katex-mathml|mw-editsection",
}
_BY_STYLE = {
    Style.HIDDEN: r"display\s*:\s*none|visibility\s*:\s*hidden",
    Style.STRUCK: r"line-through",
    Style.RAISED: r"vertical-align\s*:\s*super",
}
_CLASS_PATTERNS = [(int(style), re.compile(words, re.IGNORECASE)) for style, words in _BY_CLASS.items()]
_ANY_CLASS = re.compile("|".join(_BY_CLASS.values()), re.IGNORECASE)
_STYLE_PATTERNS = [(int(style), re.compile(rule, re.IGNORECASE)) for style, rule in _BY_STYLE.items()]
_RAISE = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_EXPONENT = re.compile(r"[+\-−–]?\d{1,3}")
_FOOTNOTE = re.compile(r"\[.{1,20}\]|[*†‡]+|\d{1,2}\)")
_WHOLE_AMOUNT = re.compile(r"\d[\d.,' ]*$")
_BASE = re.compile(r"(?:(?<![\w.,])\d\d?|[×x·]10|(?<![^\W\d])[^\W\d]{1,2}|[)\]])$")
_CURRENCY = re.compile(r"[$€£¥₹₽₩₪₺]|\b(?:[A-Z]{3}|kr|zł|Kč|lei|Fr)\b")
_YEAR = re.compile(r"\d{4}|\d[./-]\d\d?[./-]\d")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_DESCRIBING = frozenset({"alt", "aria-label", "title"})
_FILE_NAME = re.compile(r"\.(?:png|jpe?g|gif|svg|webp)$", re.IGNORECASE)
_BASE_TEXTS = XPath(".//text()[not(ancestor::rt or ancestor::rp)]")
_LIGATURE = re.compile(r"[a-z]+(?:_[a-z0-9]+)*")


@lru_cache(maxsize=8192)
def class_style(classes: str) -> int:
    """The `Style` flags, as a plain number because this runs for every element."""
    found = int(Style.HIDDEN) if classes in ("hidden", "hide", "d-none") else 0
    for name in filter(_ANY_CLASS.fullmatch, classes.split()):
        found |= sum(flag for flag, pattern in _CLASS_PATTERNS if pattern.fullmatch(name))
    return found


@lru_cache(maxsize=4096)
def inline_style(style: str) -> int:
    return sum(flag for flag, pattern in _STYLE_PATTERNS if pattern.search(style))


def is_ligature(element: _Element) -> bool:
    """A word that an icon font draws as a picture."""
    marked = "icon" in element.get("class", "") + str(element.tag) or element.get("aria-hidden") == "true"
    word = (element.text or "").strip()
    return marked and not len(element) and (element.tag != "span" or "_" in word) and bool(_LIGATURE.fullmatch(word))


def raised_text(element: _Element, before: str) -> str | None:
    """Raised digits are cents after a price, an exponent after a number or unit, and otherwise a footnote mark.

    None where the element is ordinary text. `before` is the text that leads up to it on its line.
    """
    text = whole_text(element)
    if _FOOTNOTE.fullmatch(text) or (len(text) < 4 and element.find(".//a") is not None):
        return ""
    if not _EXPONENT.fullmatch(text):
        return None
    around = before[-20:] + " " + (element.tail or "")[:6]
    if len(text) == 2 and text.isdigit() and (amount := _WHOLE_AMOUNT.search(before)):
        if amount[0][-1] in ".,":
            return text
        if _CURRENCY.search(around) or not amount[0].endswith("10"):
            return ("," if "." in amount[0] else ".") + text
    return text.translate(_RAISE) if _BASE.search(before) else ""


def stated_text(element: _Element) -> str | None:
    """What the page's script, or the browser, shows in place of the element's text. None for any other element."""
    if (coded := element.get("data-cfemail")) and re.fullmatch(r"(?:[0-9a-f]{2})+", coded):
        key, *address = bytes.fromhex(coded)
        return bytes(byte ^ key for byte in address).decode(errors="replace")
    if (moment := element.get("datetime")) and element.tag not in ("ins", "del") and _ISO_DAY.match(moment):
        # "3 hours ago" would be another fact every night.
        return None if _YEAR.search(whole_text(element)) else moment
    if element.tag == "input":
        fixed = element.get("readonly") is not None or element.get("disabled") is not None
        if (kind := element.get("type", "text").lower()) == "checkbox":
            return ("✗" if element.get("checked") is None else "✓") if fixed else ""
        return (
            element.get("value", "")
            if fixed and kind not in ("hidden", "submit", "button", "password", "radio")
            else ""
        )
    if element.tag == "textarea":
        return "" if element.get("readonly") is None else element.text or ""
    if element.tag == "select":
        return "" if element.get("disabled") is None else chosen_option(element)
    if element.tag == "ruby" and element.find(".//a") is None:
        # Its readings would otherwise cut a word into pieces.
        return "".join(map(str, _BASE_TEXTS(element)))
    return None


def chosen_option(select: _Element) -> str:
    chosen = next((option for option in select.iter("option") if option.get("selected") is not None), None)
    return "" if chosen is None else whole_text(chosen)


def is_filled_by_script(element: _Element) -> bool:
    """Its text only stands in until the script beside it has run."""
    script = None if len(element) else element.getnext()
    if script is None or script.tag != "script" or not (name := element.get("id")):
        return False
    return re.search(rf"""["'#]{re.escape(name)}["']""", script.text or "") is not None


def repeats_spoken_text(element: _Element) -> bool:
    """An element hidden from screen readers, beside the plain copy that they are given instead."""
    return any(class_style(other.get("class", "")) & Style.SPOKEN for other in _copies_beside(element))


def replaces_shown_text(element: _Element) -> bool:
    """The plain copy of `repeats_spoken_text`, which is read as if it were shown."""
    return any(other.get("aria-hidden") == "true" for other in _copies_beside(element))


def _copies_beside(element: _Element) -> Iterator[_Element]:
    own = re.sub(r"\W", "", whole_text(element))
    for other in (element.getprevious(), element.getnext()):
        if other is not None and isinstance(other.tag, str) and own == re.sub(r"\W", "", whole_text(other)):
            yield other


def description(element: _Element) -> str:
    """The words that stand for a picture, or for an element drawn by a style sheet."""
    if _DESCRIBING.isdisjoint(element.keys()) and element.tag != "svg":
        return ""
    named = element.get("alt") or element.get("aria-label") or element.get("title")
    if named and _FILE_NAME.search(named):
        return ""
    return named or (element.findtext("title", "") if element.tag == "svg" else "")


def whole_text(element: _Element) -> str:
    text = "".join(map(str, element.itertext())) if len(element) else element.text or ""
    return " ".join(text.split())
