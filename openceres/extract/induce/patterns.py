"""The regular expressions that may take a value out of a longer text."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby

from openceres.page.strings import has_digit, trim
from openceres.page.text import shown_key

_NUMBER = r"\d+(?:[.,:'\s]\d+)*"
_TOKEN = re.compile(rf"{_NUMBER}|[^\W\d_]+|\S")
_SEPARATOR = re.compile(r"[,;|/·•、，；｜>›»→]")
_MOST_TOKENS = 12
_LONG_WORD = 4
_LONGEST_AFFIX = 120


def patterns_for(value: str, text: str, is_list: bool) -> Iterator[str]:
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
            yield f"^{literal(before)}(.+?){literal(after)}$"
            yield f"^{_optional(before)}(.+?){_optional(after)}$"
        yield ""
        if is_list:
            yield "([^,、，]+)"
        if len(tokens) > 1:
            yield from (f"^({literal(tokens[0])}.+)$", f"^(.+{literal(tokens[-1])})$")
        if has_digit(own) and len(tokens) <= _MOST_TOKENS:
            yield f"^({_pattern(tokens)})$"
        return
    for mark in dict.fromkeys(_SEPARATOR.findall(before.rstrip()[-1:] + after.lstrip()[:1])):
        if mark not in own:
            yield _part(re.escape(mark), before.count(mark), before.count(mark) + after.count(mark))
    last, first = literal(_edge(before, at_end=True)), literal(_edge(after, at_end=False))
    openings = [last, f"^.*{last}", f"^(?:.*?{last})?"] if last else ["^"]
    closings = [first, f"(?:{first}|$)"] if first else ["$"]
    yield from (f"{opening}(.+?){closing}" for opening in openings for closing in closings)
    if len(before + after) < _LONGEST_AFFIX:
        yield f"^{_optional(before)}(.+?){_optional(after)}$"
    if len(tokens) <= _MOST_TOKENS:
        for pattern in dict.fromkeys((literal(own), _pattern(tokens)) if has_digit(own) else [_pattern(tokens)]):
            yield from (f"({pattern})", f"{last}({pattern})", f"({pattern}){first}")


def _part(mark: str, before: int, marks: int) -> str:
    """One of a text's parts, where it has just as many. With one less, there is no telling which is which."""
    return f"^(?:[^{mark}]*{mark}){{{before}}}([^{mark}]+)(?:{mark}[^{mark}]*){{{marks - before}}}$"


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


def literal(text: str) -> str:
    """Any number stands for another."""
    tokens = (_NUMBER if token[0].isdigit() else _word(token) for token in _TOKEN.findall(text))
    return " ?".join(tokens)


def _optional(text: str) -> str:
    return f"(?:{own})?" if (own := literal(text)) else ""


def _word(token: str) -> str:
    """A short word may be a part of another."""
    is_short = token.isalpha() and not _is_wide(token[0]) and len(token) < _LONG_WORD
    return rf"(?<![^\W\d]){re.escape(token)}(?![^\W\d])" if is_short else re.escape(token)


def _pattern(tokens: list[str]) -> str:
    """Any word stands for another, and a row of stars for a longer or shorter one."""
    kinds = ((r"[^\W\d_]+", " ") if token.isalpha() else (literal(token), " ?") for token in tokens)
    runs = (kind if len(list(run)) == 1 else f"{kind}(?:{gap}{kind})*" for (kind, gap), run in groupby(kinds))
    return " ?".join(runs)
