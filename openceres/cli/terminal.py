"""Writing to the terminal. Page text is never read as markup, and its control characters never reach the screen."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from openceres._logs import harmless

_WIDTH_OF_A_PIPE = 100_000

messages = Console(stderr=True, soft_wrap=True)


def plain(text: object, style: str = "") -> Text:
    return Text(harmless(str(text)), style=style)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """To standard output. Cells wrap on a screen, and stay on one line in a pipe."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    cells = [list(row) for row in rows]
    for n, name in enumerate(columns):
        numeric = any(isinstance(row[n], int | float) for row in cells)
        table.add_column(plain(name), justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*(plain("" if cell is None else cell) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=_WIDTH_OF_A_PIPE)).print(table)
