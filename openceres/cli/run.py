"""`openceres run` and `openceres accept`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from openceres.cli.options import SOURCE_HELP, HomeOption, KindOption, MethodOption, SeedsOption, SiteOption
from openceres.errors import HeldBackError, InputError, OpenCeresError

if TYPE_CHECKING:
    from openceres.cli.progress import RunDisplay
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
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print what would change, and keep nothing.")] = False,
    every_site: Annotated[bool, typer.Option("--all", help="Run every site, one after the other.")] = False,
    home: HomeOption = None,
) -> None:
    """Learn a site and publish its facts, or refresh them."""
    from openceres.pipeline.request import choose_site, given_settings
    from openceres.site.home import Home
    from openceres.store.runs import RunOptions

    if reextract and (page_limit or as_of):
        raise InputError("--reextract fetches nothing, so it cannot go with --page-limit or --as-of.")
    if every_site and (source or site or seeds or kind or method):
        raise InputError(
            "--all runs each site as its file says. Leave out SOURCE, --site, --seeds, --kind and --method."
        )
    if dry_run and out:
        raise InputError("--dry-run publishes nothing, so there is nothing for --out to export.")
    if out:
        from openceres.kb.export.files import check_export_path

        check_export_path(out)
    located = Home.locate(home)
    options = RunOptions(relearn=relearn, reextract=reextract, page_limit=page_limit, as_of=as_of)
    run_one = partial(_rehearse if dry_run else _run, located, options=options)
    if every_site:
        _run_all(located, run_one)
    else:
        chosen = choose_site(located, site, given_settings(source, seeds, kind, method))
        run_one(chosen)
    if out:
        from openceres.cli.kb import export

        export(out=out, site=None if every_site else [chosen.name], home=home)


def accept(site: SiteOption, home: HomeOption = None) -> None:
    """Publish the pages of a run that a gate held back."""
    from openceres.pipeline.request import site_of_held_run
    from openceres.site.home import Home
    from openceres.store.runs import RunOptions

    located = Home.locate(home)
    _run(located, site_of_held_run(located, site), RunOptions(accept_held=True))


def _run(home: Home, site: Site, options: RunOptions) -> None:
    from openceres.cli.progress import print_summary
    from openceres.pipeline.request import run_and_remember

    with _showing_progress() as display:
        record = run_and_remember(home, site, options, display)
    print_summary(home, record)


def _rehearse(home: Home, site: Site, options: RunOptions) -> None:
    from openceres.cli.rehearsal import print_rehearsal
    from openceres.pipeline.rehearsal import rehearsing
    from openceres.pipeline.runner import run_site
    from openceres.store.runs import list_runs

    with rehearsing(home) as trial:
        try:
            with _showing_progress() as display:
                record = run_site(trial, site, options, display, publish=False)
        except HeldBackError as hold:
            print_rehearsal(trial, list_runs(trial.store, site.name, 1)[0])
            raise HeldBackError(
                f"This dry run was not kept, so it cannot be accepted. A real one would say:\n{hold}"
            ) from None
        print_rehearsal(trial, record)


def _run_all(home: Home, run_one: Callable[[Site], None]) -> None:
    """One site's failure does not stop the others. The exit status is that of the gravest."""
    from openceres.cli.terminal import messages, plain
    from openceres.pipeline.gates.loading import load_validator
    from openceres.site.file import load_sites

    sites, broken = load_sites(home)
    if not sites and not broken:
        raise InputError(f"There is no site in {home.sites_dir}. Add one with `openceres site add NAME SOURCE`.")
    if len(sites) > 1:
        # Each run would otherwise start a process that imports Great Expectations again.
        load_validator()
    problems: dict[str, Exception] = {path.stem: error for path, error in broken.items()}
    for site in sites:
        messages.print(plain(f"\n{site.name}", "bold"))
        try:
            run_one(site)
        except (_InterruptedError, BrokenPipeError):
            raise
        except Exception as error:
            problems[site.name] = error
    if problems:
        kinds = (HeldBackError, InputError, Exception)
        gravest = max(next(n for n, kind in enumerate(kinds) if isinstance(error, kind)) for error in problems.values())
        raise (HeldBackError, InputError, OpenCeresError)[gravest](
            f"{len(problems)} of {len(sites) + len(broken)} sites did not go through."
            + "".join(f"\n\n{name}: {error}" for name, error in problems.items())
        )


class _InterruptedError(OpenCeresError):
    pass


@contextmanager
def _showing_progress() -> Iterator[RunDisplay]:
    from openceres.cli.progress import RunDisplay

    try:
        with RunDisplay() as display:
            yield display
    except KeyboardInterrupt:
        raise _InterruptedError("Interrupted. Nothing published was lost, and the site can be run again.") from None
