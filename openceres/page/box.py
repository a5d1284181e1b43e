"""How a text field looks in the browser."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Box:
    """In CSS pixels from the page's top left corner. A field that is not shown has no box."""

    left: float
    top: float
    right: float
    bottom: float
    font: str
    size: float
    weight: int
    align: str
    is_struck: bool = False
