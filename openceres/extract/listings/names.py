"""Which column of a listing names its items."""

import re
from collections import Counter
from collections.abc import Sequence
from math import log1p

from openceres.extract.learn.network import FeatureTable, Network, mean
from openceres.extract.repeats import cues
from openceres.extract.repeats.cells import PROSE, Cell, Row
from openceres.extract.repeats.discovery import Repeat
from openceres.extract.repeats.features import link_of
from openceres.extract.repeats.kinds import is_money
from openceres.extract.repeats.layout import TABLE
from openceres.page.fields import HEADING_TAGS
from openceres.page.strings import digit_share, ends_sentence, has_letter, width
from openceres.page.text import match_key

_WORD = re.compile(r"[^\W_]{2,}")
_LEAST_FILL = 0.4
_STUDIED_ROWS = 40


def name_column(repeat: Repeat, network: Network) -> str | None:
    keys, table = describe_columns(repeat)
    return keys[int(network.log_odds(table).argmax())] if keys else None


def describe_columns(repeat: Repeat) -> tuple[list[str], FeatureTable]:
    """The columns that most rows have."""
    rows = repeat.studied[:: max(1, len(repeat.studied) // _STUDIED_ROWS)]
    keys = [key for key, cells in repeat.columns.items() if len(cells) >= _LEAST_FILL * len(repeat.studied)]
    filled = {key: own for key in keys if (own := [(row, cell) for row in rows if (cell := row.cell(key))])}
    described = [_describe(own, len(rows), repeat.layout.tag == TABLE) for own in filled.values()]
    wordy = [one for one in described if one["letters"] > 0.6 and one["distinct"] > 0.5 and not one["picture"]]
    order = sorted(wordy, key=lambda one: one["position"])
    best = {name: max((one[name] for one in described if not one["picture"]), default=0) for name in _COMPARED}
    for one in described:
        one["first_wordy"] = bool(order) and one is order[0]
        one["first_linked"] = one is next((other for other in order if other["own_link"] > 0.5), None)
        one |= {f"{name}_behind": max(0, best[name] - one[name]) for name in _COMPARED}
    return list(filled), FeatureTable.of(described)


_COMPARED = ("heading", "named", "in_address", "like_picture", "distinct", "own_link", "header_names", "length")


def _describe(filled: Sequence[tuple[Row, Cell]], rows: int, is_table: bool) -> dict[str, float]:
    cells = [cell for _, cell in filled]
    first, depth = cells[0], filled[0][0].parts[0].depth
    near = [part for part in first.pieces[0].part.lineage() if part.depth > depth and part.end - part.start < 5]
    roles = frozenset().union(*map(cues.roles_of, near))
    level = next((int(part.tag[1]) for part in near if part.tag in HEADING_TAGS), 0)
    links = [cell.link for cell in cells if cell.link]
    return {
        "fill": len(filled) / rows,
        "distinct": len({cell.text for cell in cells}) / len(cells),
        "commonest": (Counter(cell.text for cell in cells).most_common(1)[0][1] - 1) / len(cells),
        "picture": first.is_picture,
        "letters": mean(has_letter(cell.text) for cell in cells),
        "digits": mean(digit_share(cell.text) for cell in cells),
        "money": mean(is_money(cell.text) for cell in cells),
        "length": min(log1p(mean(width(cell.text) for cell in cells)), 4),
        "prose": mean(len(cell.text) > 1.5 * PROSE for cell in cells),
        "sentence": mean(ends_sentence(cell.text) for cell in cells),
        "capital": mean(not cell.text[0].islower() for cell in cells),
        "shared_start": (Counter(cell.text[:5] for cell in cells).most_common(1)[0][1] - 1) / len(cells),
        "heading": (1.2 - level / 10) if level else 0,
        "bold": any(part.tag in ("b", "strong", "th") for part in near),
        "named": "name" in roles or any("name" in part.element.get("itemprop", "") for part in near),
        "minor": "minor" in roles,
        "action": "action" in roles or "overlay" in roles,
        "labelled": bool(first.label) and not is_table,
        "header_names": cues.NAME_HEADER.search(first.label) is not None,
        "is_table": is_table,
        "later_of_kind": "#" in first.key,
        "position": mean(min(_position(row, cell), 8) for row, cell in filled) / 8,
        "own_link": len(set(links)) / len(cells),
        "main_link": mean(cell.link is not None and cell.link == link_of(row) for row, cell in filled),
        "in_address": mean(_in_address(cell.text, cell.link or link_of(row) or "") for row, cell in filled),
        "like_picture": mean(_like_picture(row, cell) for row, cell in filled),
    }


def _position(row: Row, cell: Cell) -> int:
    return sum(not other.is_picture for other in row.cells[: row.cells.index(cell)])


def _in_address(text: str, link: str) -> float:
    words, address = _WORD.findall(text.casefold())[:12], link.casefold()
    return sum(word in address for word in words) / (len(words) + 1)


def _like_picture(row: Row, cell: Cell) -> float:
    """How much of a picture's description the text makes up."""
    key = match_key(cell.text).removesuffix("...")
    others = (match_key(other.text) for other in row.cells if other.is_picture != cell.is_picture)
    return max((len(key) / len(other) for other in others if key and key in other), default=0)
