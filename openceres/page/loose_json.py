"""JSON as templates write it: with comments, stray commas, raw line breaks, or cut short."""

import html
import json
import re
from typing import Any

# Numbers stay as written, so that a price of 4.50 still matches the page's text.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False)
_TOKEN = re.compile(
    r"""
      /\*.*?(?:\*/|\Z) | //[^\n]*
    | "(?P<double>(?:[^"\\]|\\.|"(?!\s*(?:[,:}\]"]|/[/*]|\Z)))*)(?P<closed>"?)
    | '(?P<single>(?:[^'\\]|\\.)*)'?
    | (?P<mark>[][{}:,])
    | (?P<bare>[^][{}:,"'\s]+)
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r'(?:\\u[0-9a-fA-F]{4})+|\\["\\/bfnrt]|\\(.)', re.DOTALL)
_WRAPPERS = re.compile(r"<!\[CDATA\[|\]\]>|<!--|-->")
_WORDS = {"true": True, "false": False, "null": None, "undefined": None}


def read_json_values(text: str) -> list[Any]:
    """The objects and arrays in the text, as far as they can be read."""
    try:
        return [_DECODER.decode(text)]
    except (ValueError, RecursionError):
        return _salvage(_WRAPPERS.sub("", text if '"' in text else html.unescape(text)))


def _salvage(text: str) -> list[Any]:
    """Builds the values from the tokens alone, so that a missing or extra comma or bracket costs nothing."""
    found: list[Any] = []
    open_values: list[Any] = [found]
    key: str | None = None
    for token in _TOKEN.finditer(text):
        value: Any
        if (mark := token["mark"]) in ("{", "["):
            value = {} if mark == "{" else []
        elif mark:
            if mark in "}]" and len(open_values) > 1:
                open_values.pop()
            key = key if mark == ":" else None
            continue
        elif token["bare"]:
            value = _WORDS.get(token["bare"], token["bare"])
        elif token["closed"] or token["single"] is not None:
            value = _ESCAPE.sub(_unescape, token["double"] or token["single"] or "")
        else:
            continue
        parent = open_values[-1]
        if isinstance(parent, list):
            parent.append(value)
        elif key is not None:
            parent[key], key = value, None
        elif isinstance(value, str):
            key = value
        if mark:
            open_values.append(value)
    return [value for value in found if isinstance(value, dict | list)]


def _unescape(escape: re.Match[str]) -> str:
    return escape[1] or str(json.loads(f'"{escape[0]}"'))
