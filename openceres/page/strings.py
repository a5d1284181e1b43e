"""What can be told from a string's characters alone, in any script."""

import re
import unicodedata
from functools import lru_cache

from openceres.page.text import COLONS

MAX_LABEL_WIDTH = 80
# Marks that join or frame values. Others, such as $$, ★ or ✓, can be a value.
PUNCTUATION = " ,;|/\\·•‧∙・･、，；｜／،؛>›»→<‹«-–—―_.。…*()[]{}（）【】\"'“”‘’&+~!?¶#▢☐" + COLONS

_LETTER = re.compile(r"[^\W\d_]")
_DIGIT = re.compile(r"\d")
_COLON = re.compile(rf"[{COLONS}](?:(?<!\d.)(?!//|:)|(?<=\d.)(?!\d))\s*")
_NEXT_LABEL = re.compile(
    rf"(?:[|｜•·;；、，،(]\s*|,\s+|\s[-–—/]\s)(?=[^\W\d_][^{COLONS}|｜•·;；、，،,(]{{0,30}}[{COLONS}](?!//))"
    rf"|\s(?=(?:[A-Z][a-z]+(?: [a-z]+){{0,2}}|[^\W\da-z_]{{2,12}})[{COLONS}](?!//))"
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_LONGEST_STOCK_TEXT = 300
_SORT_MARKS = " ▲▼△▽↑↓↕⇅⬆⬇▴▾"
_BRACKETS = {"(": ")", "[": "]", "（": "）", "【": "】", "〈": "〉"}
_DANGLING = " ,;|·•・、，；｜،؛›»→¶▢☐" + COLONS
_DASHES = "-–—/>"
_TRIMMED = frozenset((*_DANGLING, *_DASHES, *_BRACKETS, *_BRACKETS.values()))


def has_letter(text: str) -> bool:
    return _LETTER.search(text) is not None


def has_digit(text: str) -> bool:
    return _DIGIT.search(text) is not None


def digit_share(text: str) -> float:
    return len(_DIGIT.findall(text[:100])) / len(text[:100]) if text else 0.0


def width(text: str) -> int:
    """Length in Latin letters: an ideograph says about as much as three."""
    return len(text) if text.isascii() else _wide_width(text)


@lru_cache(maxsize=8192)
def _wide_width(text: str) -> int:
    start = text[:MAX_LABEL_WIDTH]
    return len(text) * sum(3 if unicodedata.east_asian_width(c) == "W" else 1 for c in start) // len(start)


def may_be_label(text: str) -> bool:
    return len(text) <= MAX_LABEL_WIDTH and has_letter(text) and width(text) <= MAX_LABEL_WIDTH


def ends_sentence(text: str) -> bool:
    return text.rstrip("\"'”’)」 ").endswith((".", "!", "?", "。", "！", "？", "؟", "…", "।"))


@lru_cache(maxsize=8192)
def split_at_colons(text: str) -> tuple[str, ...]:
    """`Height: 2 m | Weight: 90 kg` in four parts, which join to the text again. Times and URLs are not split."""
    parts = []
    while (colon := _COLON.search(text)) and (colon.start() == 0 or may_be_label(text[: colon.start()])):
        parts.append(text[: colon.end()])
        text = text[colon.end() :]
        if not (following := _NEXT_LABEL.search(text, 0, 2 * MAX_LABEL_WIDTH)):
            break
        parts.append(text[: following.end()])
        text = text[following.end() :]
    return tuple(filter(None, (*parts, text)))


def trim(text: str) -> str:
    """Without the separators and unpaired brackets that cutting a line leaves at its ends."""
    while text and (text[0] in _TRIMMED or text[-1] in _TRIMMED) and (kept := _trimmed_once(text)) != text:
        text = kept
    return text


@lru_cache(maxsize=4096)
def _trimmed_once(text: str) -> str:
    kept = text.strip(_DANGLING)
    for dash in _DASHES:
        if dash in kept:
            kept = kept.removesuffix(f" {dash}").removeprefix(f"{dash} ")
    for opening, closing in _BRACKETS.items():
        if opening in kept or closing in kept:
            kept = kept.removesuffix(opening).removeprefix(closing)
            if unclosed := kept.count(opening) - kept.count(closing):
                kept = kept.removeprefix(opening) if unclosed > 0 else kept.removesuffix(closing)
    return kept


@lru_cache(maxsize=16384)
def stock_text(text: str) -> str:
    """The text without its numbers, so that "See all 12 tags" recurs."""
    return _NUMBER.sub("0", text[:_LONGEST_STOCK_TEXT]) if has_letter(text) else text


@lru_cache(maxsize=4096)
def label_text(text: str) -> str:
    """Without the bullets, brackets and sorting arrows that dress a label."""
    text = trim(text).lstrip("*#>+~ ").strip(_SORT_MARKS) or text
    return trim(text[1:-1]) if text[:1] + text[-1:] in ("()", "[]", "（）", "【】") else text
