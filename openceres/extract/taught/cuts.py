"""Cutting a value out of a longer text, and telling whether two values look alike."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import groupby

from openceres.page.strings import digit_share, has_digit, trim

_NUMBER = r"\d+(?:[.,:'\s]\d+)*"
_TOKEN = re.compile(rf"{_NUMBER}|[^\W\d_]+|\S")
_SEPARATOR = re.compile(r"[,;|/·•、，；｜>›»→]")
_LONGEST_CUT_TEXT = 2_000
_MOST_TOKENS = 12


@lru_cache(maxsize=65536)
def shown_key(text: str) -> str:
    """Without case, spaces and punctuation, which people retype differently. Unlike `match_key` it keeps $ and ★."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(c for c in folded if unicodedata.category(c)[0] not in "PZC")


def apply_cut(cut: str, text: str) -> list[str]:
    """A cut is a regular expression whose group is the value. An empty one keeps the whole text."""
    found = re.findall(cut, text[:_LONGEST_CUT_TEXT]) if cut else [text]
    return list(filter(None, map(trim, found)))


def cuts_for(value: str, text: str, is_list: bool) -> Iterator[str]:
    """Those that may get the value out of the text, the most general first."""
    if not (span := _find(value, text)):
        return
    before, own, after = text[: span[0]], text[span[0] : span[1]], text[span[1] :]
    if is_list and (separator := _SEPARATOR.search(after) or _SEPARATOR.search(before)):
        yield f"([^{re.escape(separator[0])}]+)"
    tokens = _TOKEN.findall(own)
    # Brackets and full stops around a text are the value's own only where the example has them too.
    if trim(text) == trim(own) or not shown_key(before + after):
        if trim(text) != trim(own):
            yield f"^{_literal(before)}(.+?){_literal(after)}$"
        yield ""
        if is_list:
            yield "([^,、，]+)"
        if len(tokens) > 1:
            yield from (f"^({_literal(tokens[0])}.+)$", f"^(.+{_literal(tokens[-1])})$")
        if has_digit(own) and len(tokens) <= _MOST_TOKENS:
            yield f"^({_pattern(tokens)})$"
        return
    last, first = _literal(_edge(before, at_end=True)), _literal(_edge(after, at_end=False))
    openings = [last, f"^.*{last}", f"^(?:.*?{last})?"] if last else ["^"]
    closings = [first, f"(?:{first}|$)"] if first else ["$"]
    yield from (f"{opening}(.+?){closing}" for opening in openings for closing in closings)
    if len(tokens) <= _MOST_TOKENS:
        for pattern in dict.fromkeys((_literal(own), _pattern(tokens)) if has_digit(own) else [_pattern(tokens)]):
            yield from (f"({pattern})", f"{last}({pattern})", f"({pattern}){first}")


@lru_cache(maxsize=65536)
def likeness(one: str, other: str) -> float:
    """From 0 to 1, by the kinds of their characters and by their length."""
    shapes = SequenceMatcher(None, _shape(one), _shape(other)).ratio()
    lengths = (min(len(one), len(other)) + 4) / (max(len(one), len(other)) + 4)
    return 0.45 * shapes + 0.3 * (1 - abs(digit_share(one) - digit_share(other))) + 0.25 * lengths


def _find(value: str, text: str) -> tuple[int, int] | None:
    """As typed if possible, and never in the middle of a word or a number."""
    loosely = r"[\W_]*".join(map(re.escape, shown_key(value)))
    for pattern in (r"\s*".join(map(re.escape, value.split())), loosely):
        for found in re.finditer(pattern, text, re.IGNORECASE) if pattern else ():
            start, end = found.span()
            if not (_is_inside_a_token(text, start) or _is_inside_a_token(text, end)):
                return start, end
    return (0, len(text)) if shown_key(value) == shown_key(text) else None


def _is_inside_a_token(text: str, at: int) -> bool:
    pair = text[max(at - 1, 0) : at + 1]
    in_word = len(pair) == 2 and pair.isalpha() and not any(map(_is_wide, pair))
    return in_word or any(found.start() < at < found.end() for found in re.finditer(r"\d+(?:[.,]\d+)*", text))


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) == "W"


def _edge(text: str, at_end: bool) -> str:
    """The word or mark next to the value. In a script without spaces, one character."""
    tokens = _TOKEN.findall(text)
    token: str = tokens[-1 if at_end else 0] if tokens else ""
    return token[-1 if at_end else 0] if token and _is_wide(token[0]) else token


def _literal(text: str) -> str:
    """Any number stands for another."""
    tokens = (_NUMBER if token[0].isdigit() else _word(token) for token in _TOKEN.findall(text))
    return r"\s*".join(tokens)


def _word(token: str) -> str:
    is_spaced = token.isalpha() and not _is_wide(token[0])
    return rf"(?<![^\W\d]){re.escape(token)}(?![^\W\d])" if is_spaced else re.escape(token)


def _pattern(tokens: list[str]) -> str:
    """Any word stands for another, and a row of stars for a longer or shorter one."""
    kinds = ((r"[^\W\d_]+", " ") if token.isalpha() else (_literal(token), " ?") for token in tokens)
    runs = (kind if len(list(run)) == 1 else f"{kind}(?:{gap}{kind})*" for (kind, gap), run in groupby(kinds))
    return r"\s*".join(runs)


@lru_cache(maxsize=65536)
def _shape(text: str) -> str:
    kinds = (
        "0" if token[0].isdigit() else "a" if token[0].isalpha() else token for token in _TOKEN.findall(text[:200])
    )
    return re.sub(r"(.)\1+", r"\1", "".join(kinds))
