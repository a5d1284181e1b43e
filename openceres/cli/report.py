"""`openceres report`"""

from pathlib import Path
from typing import Annotated

import typer

from openceres.cli.options import HomeOption, SiteOption
from openceres.errors import InputError


def report(
    site: SiteOption,
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The file to write.")],
    run: Annotated[str | None, typer.Option(metavar="ID", help="The run to show. Default: the latest.")] = None,
    page: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A page to inspect. Repeatable. Default: a sample of ten.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Write a run, its predicates and its outlined pages as one HTML file."""
    from openceres.report.run import open_run
    from openceres.report.standalone import report_html
    from openceres.site.home import Home

    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise InputError(f"{out} cannot hold a report. Give --out a file name that ends in .html.")
    html = report_html(open_run(Home.locate(home), site, run), page or ())
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(html, encoding="utf-8", errors="replace")
    typer.echo(f"Wrote {out}", err=True)
