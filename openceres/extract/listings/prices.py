"""Which of a card's amounts is its price."""

import re
from collections.abc import Iterator, Sequence

from openceres.extract.repeats.cells import Cell
from openceres.extract.repeats.columns import LIST_PRICE, PRICE
from openceres.extract.repeats.kinds import is_money
from openceres.page.relations import standard_relation

_FORMER = re.compile(
    r"(?<![a-z])(?:old|was|before|compare|original|rrp|msrp|uvp|retail|previous|crossed)|list.?price", re.I
)
_REGULAR = re.compile(r"regular|non.?sale|normal", re.IGNORECASE)
_SIDE = re.compile(r"sav(?:e|ing)|discount|\boff\b|ship|deliver|instal|month|/ ?mo|unit.?price|badge|^[-–−+]", re.I)
_DIGITS = re.compile(r"\D")


def settle_prices(values: Sequence[tuple[Cell, str]], is_table: bool) -> Iterator[tuple[Cell, str, str | None]]:
    """Each value with its predicate and relation. An item has one price, and one former price."""
    amounts = [cell for cell, name in values if _may_be_price(cell, name, is_table)]
    former = [cell for cell in amounts if cell.is_struck or _says(_FORMER, cell) or _relation(cell) == LIST_PRICE]
    current = [cell for cell in amounts if cell not in former] or [cell for cell in former if not cell.is_struck]
    price = min(current, key=_doubt, default=None)
    former += [cell for cell in amounts if _says(_REGULAR, cell)]
    list_price = next((cell for cell in former if price is None or _figure(cell) != _figure(price)), None)
    told = {_figure(cell) for cell in (price, list_price) if cell}
    for cell, name in values:
        if cell is price or cell is list_price:
            relation = PRICE if cell is price else LIST_PRICE
            yield cell, cell.label or relation, relation
        elif cell.label or name != PRICE:
            yield cell, name, None
        elif _figure(cell) not in told:
            yield cell, "amount", None


def _may_be_price(cell: Cell, name: str, is_table: bool) -> bool:
    if not cell.label:
        return name == PRICE or (is_money(cell.text) and len(cell.text) < 30 and not _says(_SIDE, cell))
    return is_money(cell.text) and (_relation(cell) in (PRICE, LIST_PRICE) or not is_table)


def _doubt(cell: Cell) -> tuple[bool, ...]:
    is_other = bool(cell.label) and _relation(cell) != PRICE
    is_marked = "price" in _classes(cell).lower() or _relation(cell) == PRICE
    return (
        _says(_SIDE, cell),
        not is_money(cell.text),
        not is_marked,
        is_other,
        _says(_REGULAR, cell),
        len(cell.text) > 24,
    )


def _relation(cell: Cell) -> str | None:
    return standard_relation(cell.label) if cell.label else None


def _says(words: re.Pattern[str], cell: Cell) -> bool:
    return any(words.search(text) for text in (cell.text, cell.label, _classes(cell)))


def _classes(cell: Cell) -> str:
    """Of the elements that hold the amount and little else."""
    size = len(cell.pieces) + 1
    return " ".join(
        part.classes for part in cell.part.lineage() if part.end - part.start < size + (part.block is not None)
    )


def _figure(cell: Cell) -> str:
    return _DIGITS.sub("", cell.text)
