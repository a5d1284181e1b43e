"""What can be told from a string's characters alone, in any script."""

import re
import unicodedata
from functools import lru_cache

from openceres.page.text import COLONS

MAX_LABEL_WIDTH = 80
_LETTER = re.compile(r"[^\W\d_]")
_DIGIT = re.compile(r"\d")
# Spacing and marks that join or frame values. Others, such as $$, ★ or ✓, can be a value.
_SEPARATORS = " ,;|/\\·•‧∙・･、，；｜／،؛>›»→<‹«-–—―_.…*()[]{}（）【】\"'“”‘’&+~" + COLONS
_COLON = re.compile(rf"(?<!\d)[{COLONS}](?!//|:)|(?<=\d)[{COLONS}](?!\d)")
_NEXT_LABEL = re.compile(
    rf"(?:\s*[|｜•·;；、，،]\s*|,\s+|\s[-–—/]\s)(?=[^\W\d_][^{COLONS}|｜•·;；、，،,]{{0,30}}[{COLONS}](?!//))"
)
_NUMBER = re.compile(r"\d(?:[\d.,]*\d)?")
_FIGURE = r"[#$€£¥]?\d(?:[\d.,/]*\d)?[%+]?"
_CAPTION = rf"[^\W\d_][^\d(),!?{COLONS}]{{1,30}}"
_CAPTIONED = re.compile(rf"({_CAPTION}) ({_FIGURE})|({_FIGURE}) ({_CAPTION})")
_YEAR = re.compile(r"(?:1[89]|20)\d\d")
_BRACKETS = {"(": ")", "[": "]", "（": "）", "【": "】"}
_DANGLING = " ,;|·•・、，；｜،؛›»→" + COLONS


def has_letter(text: str) -> bool:
    return _LETTER.search(text) is not None


def has_digit(text: str) -> bool:
    return _DIGIT.search(text) is not None


def digit_share(text: str) -> float:
    return len(_DIGIT.findall(text)) / len(text) if text else 0.0


def is_separator(text: str) -> bool:
    return not text.strip(_SEPARATORS)


def width(text: str) -> int:
    """Length in Latin letters: an ideograph says about as much as three."""
    if text.isascii() or len(text) > 2 * MAX_LABEL_WIDTH:
        return len(text)
    return sum(3 if unicodedata.east_asian_width(c) == "W" else 1 for c in text)


def may_be_label(text: str) -> bool:
    return len(text) <= MAX_LABEL_WIDTH and has_letter(text) and width(text) <= MAX_LABEL_WIDTH


def ends_sentence(text: str) -> bool:
    return text.rstrip("\"'”’)」").endswith((".", "!", "?", "。", "！", "？", "؟", "…", "।"))


@lru_cache(maxsize=8192)
def split_at_colons(text: str) -> tuple[tuple[str, str], ...]:
    """The (label, value) parts of `Height: 2 m | Weight: 90 kg`. Times and URLs are not split."""
    parts = []
    while (colon := _COLON.search(text, 0, MAX_LABEL_WIDTH + 2)) and has_letter(text[: colon.start()]):
        label, text = text[: colon.start()], text[colon.end() :]
        if label.count("(") > label.count(")"):
            label = label.rpartition("(")[2]
        following = _NEXT_LABEL.search(text, 0, MAX_LABEL_WIDTH + 40)
        parts.append((trim(label), (text[: following.start()] if following else text).strip()))
        if not following:
            break
        text = text[following.end() :]
    return tuple(parts)


def without_numbers(text: str) -> str:
    return _NUMBER.sub("0", text)


def split_at_figure(text: str) -> tuple[str, str] | None:
    """The label and the figure of `66 Ratings` or `(Save 35%)`. A short word is a unit, and a year part of a name."""
    if not (found := _CAPTIONED.fullmatch(unbracket(text))):
        return None
    label, figure = found[1] or found[4], found[2] or found[3]
    return None if width(label.rstrip(".")) < 4 or _YEAR.fullmatch(figure) else (label, figure)


def trim(text: str) -> str:
    """Without the separators and unpaired brackets that cutting a line leaves at its ends."""
    while not (text[:1].isalnum() and text[-1:].isalnum()):
        kept = text.strip(_DANGLING).removesuffix(" -").removesuffix(" –").removesuffix(" /").removesuffix(" >")
        kept = kept.removeprefix("- ").removeprefix("– ").removeprefix("— ").removeprefix("/ ")
        for opening, closing in _BRACKETS.items():
            if opening in kept or closing in kept:
                unclosed = kept.count(opening) - kept.count(closing)
                if unclosed:
                    kept = kept.strip(opening if unclosed > 0 else closing)
        if kept == text:
            break
        text = kept
    return text


def unbracket(text: str) -> str:
    return text[1:-1].strip() if text and _BRACKETS.get(text[0]) == text[-1] else text
