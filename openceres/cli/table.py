"""`openceres table`."""

from typing import Annotated

import typer

from openceres._logs import harmless
from openceres.cli.options import HomeOption

app = typer.Typer(help="The tables that tables/NAME.yaml in the home describe.", no_args_is_help=True)

_LONGEST_EXAMPLE = 60
_MOST_SOURCES = 4


@app.command()
def show(name: Annotated[str, typer.Argument(metavar="NAME")], home: HomeOption = None) -> None:
    """Show which field fills each column on each site, and how many rows have it."""
    from openceres.cli.terminal import messages, plain, print_table
    from openceres.kb.tables.reading import describe_table
    from openceres.site.home import Home

    columns = describe_table(Home.locate(home), name)
    rows = (
        (
            own.site,
            own.column,
            ", ".join([*map(str, own.sources[:_MOST_SOURCES]), *["…"] * (len(own.sources) > _MOST_SOURCES)]),
            f"{own.filled:,} of {own.rows:,}",
            (own.example or "")[:_LONGEST_EXAMPLE],
        )
        for own in columns
    )
    print_table(("site", "column", "from", "filled", "example"), rows)
    for site, page_types in {own.site: own.page_types for own in columns}.items():
        print(harmless(f"{site} gives rows from the page types: {', '.join(page_types) or 'none'}"))
    if not all(own.sources for own in columns):
        messages.print(plain("Where a column found no field, name one with `from`. `openceres site show` lists them."))
