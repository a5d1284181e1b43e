"""The names under which a page's JSON-LD and `meta` elements state a text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from openceres.page.document import Page
from openceres.page.markup import read_json
from openceres.page.pictures import picture_name
from openceres.page.text import shown_key

_FIGURE = re.compile(r"\d+(?:[.,\s]\d+)*")
_OPENING = 40
_LONGEST_AMOUNT = 24


class Declarations:
    def __init__(self, page: Page) -> None:
        self._names: dict[str, dict[str, None]] = defaultdict(dict)
        for name, value in _stated(page):
            is_address = value.startswith(("http", "/"))
            key = picture_name(value) if is_address else _digits(value) if _FIGURE.fullmatch(value) else _key(value)
            if len(key) > 1:
                self._names[key][name] = None

    def of_text(self, text: str) -> str:
        """An amount is also known by its figure, however that is written."""
        if not self._names:
            return ""
        figure = _FIGURE.search(text) if len(text) <= _LONGEST_AMOUNT else None
        return " ".join(self._names.get(_key(text)) or self._names.get(_digits(figure[0]) if figure else "", ()))

    def of_picture(self, address: str) -> str:
        return " ".join(self._names.get(picture_name(address), ()))


def _key(text: str) -> str:
    return shown_key(text[: 2 * _OPENING])[:_OPENING]


def _digits(figure: str) -> str:
    return "#" + re.sub(r"\D", "", figure).strip("0")


def _stated(page: Page) -> Iterator[tuple[str, str]]:
    for meta in page.root.iter("meta"):
        if name := meta.get("property") or meta.get("itemprop") or meta.get("name"):
            yield name.partition(":")[2] or name, meta.get("content", "").strip()
    unread: list[tuple[str, Any]] = [
        ("", read_json(script.text or "")) for script in page.root.iter("script") if "ld+json" in script.get("type", "")
    ]
    for name, value in unread:
        if isinstance(value, dict):
            # The name of a brand or an author says more under its owner's key.
            unread += [(name if key in ("name", "url") and name else key, own) for key, own in value.items()]
        elif isinstance(value, list):
            unread += [(name, own) for own in value]
        elif value is not None and not name.startswith("@"):
            yield name, str(value).strip()
