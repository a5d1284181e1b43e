"""`openceres run` and `openceres accept`."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from openceres.cli.options import SOURCE_HELP, HomeOption, KindOption, MethodOption, SeedsOption, SiteOption
from openceres.errors import InputError, OpenCeresError

if TYPE_CHECKING:
    from openceres.site.home import Home
    from openceres.site.settings import Site
    from openceres.store.runs import RunOptions


def run(
    source: Annotated[str | None, typer.Argument(metavar="[SOURCE]", help=SOURCE_HELP)] = None,
    site: Annotated[str | None, typer.Option(metavar="NAME", help="Default: a name made from SOURCE.")] = None,
    seeds: SeedsOption = None,
    kind: KindOption = None,
    method: MethodOption = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Also export the site's current triples.")] = None,
    relearn: Annotated[bool, typer.Option("--relearn", help="Learn again, even if the stored model fits.")] = False,
    reextract: Annotated[bool, typer.Option("--reextract", help="Use the stored pages, and fetch nothing.")] = False,
    page_limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Read at most N pages.")] = None,
    as_of: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="Replay WARC captures up to this day into history."),
    ] = None,
    home: HomeOption = None,
) -> None:
    """Learn a site and publish its facts, or refresh them."""
    from openceres.pipeline.request import choose_site, given_settings
    from openceres.site.home import Home
    from openceres.store.runs import RunOptions

    if reextract and (page_limit or as_of):
        raise InputError("--reextract fetches nothing, so it cannot go with --page-limit or --as-of.")
    if out:
        from openceres.kb.export.files import check_export_path

        check_export_path(out)
    located = Home.locate(home)
    chosen = choose_site(located, site, given_settings(source, seeds, kind, method))
    _run(located, chosen, RunOptions(relearn=relearn, reextract=reextract, page_limit=page_limit, as_of=as_of))
    if out:
        from openceres.cli.kb import export

        export(out=out, site=chosen.name, home=home)


def accept(site: SiteOption, home: HomeOption = None) -> None:
    """Publish the pages of a run that a gate held back."""
    from openceres.pipeline.request import site_of_held_run
    from openceres.site.home import Home
    from openceres.store.runs import RunOptions

    located = Home.locate(home)
    _run(located, site_of_held_run(located, site), RunOptions(accept_held=True))


def _run(home: Home, site: Site, options: RunOptions) -> None:
    from openceres.cli.progress import RunDisplay, print_summary
    from openceres.pipeline.request import run_and_remember

    try:
        with RunDisplay() as display:
            record = run_and_remember(home, site, options, display)
    except KeyboardInterrupt:
        raise OpenCeresError("Interrupted. Nothing published was lost, and the site can be run again.") from None
    print_summary(home, record)
