"""`openceres site`."""

from typing import Annotated

import typer

from openceres.cli.options import SOURCE_HELP, HomeOption, KindOption, MethodOption, SeedsOption
from openceres.errors import InputError

app = typer.Typer(help="Add, list and check sites.", no_args_is_help=True, rich_markup_mode=None)

Name = Annotated[str, typer.Argument(metavar="NAME")]


@app.command()
def add(
    name: Name,
    source: Annotated[str, typer.Argument(metavar="SOURCE", help=SOURCE_HELP)],
    seeds: SeedsOption = None,
    kind: KindOption = None,
    method: MethodOption = None,
    home: HomeOption = None,
) -> None:
    """Write a site's file, from which Airflow makes its DAG."""
    from openceres.pipeline.request import check_inputs, given_settings
    from openceres.site.file import add_site, make_site
    from openceres.site.home import Home

    located, site = Home.locate(home), make_site(name, given_settings(source, seeds, kind, method))
    check_inputs(located, site)
    print(f"Wrote {add_site(located, site)}. Run it now with `openceres run --site {name}`, or leave it to Airflow.")


@app.command("list")
def list_sites(home: HomeOption = None) -> None:
    """Show each site, with its last run and its published facts."""
    from openceres.cli.terminal import print_table
    from openceres.site.file import load_sites
    from openceres.site.home import Home
    from openceres.site.settings import public_source
    from openceres.store.base import DamagedFileError
    from openceres.store.runs import list_runs
    from openceres.store.versions import current_version

    located = Home.locate(home)
    sites, broken = load_sites(located)
    if not sites and not broken:
        print(f"There is no site in {located.sites_dir}. Add one with `openceres site add NAME SOURCE`.")
        return
    located.store.check_format()
    rows: list[tuple[object, ...]] = []
    for site in sites:
        try:
            runs, version = list_runs(located.store, site.name, 1), current_version(located.store, site.name)
        except DamagedFileError:
            rows.append((site.name, "damaged", None, None, None, f"see `openceres site versions {site.name}`"))
            continue
        last = (runs[0].status, f"{runs[0].started_at:%Y-%m-%d %H:%M}") if runs else ("never run", None)
        size = (version.pages, version.facts) if version else (None, None)
        rows.append((site.name, *last, *size, public_source(site.source)))
    rows += [(path.stem, "broken file", None, None, None, "see `openceres site check`") for path in broken]
    print_table(["site", "status", "last run (UTC)", "pages", "facts", "source"], rows)


@app.command()
def check(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Default: all sites.")] = None,
    home: HomeOption = None,
) -> None:
    """Validate site files, and that their sources and seeds can be read. Makes no request."""
    from openceres.pipeline.request import check_inputs
    from openceres.site.file import load_site, load_sites
    from openceres.site.home import Home

    located = Home.locate(home)
    sites, broken = ([load_site(located, name)], {}) if name else load_sites(located)
    problems = [str(error) for error in broken.values()]
    for site in sites:
        try:
            check_inputs(located, site)
        except InputError as error:
            problems.append(f"{located.site_path(site.name)}: {error}")
        else:
            print(f"{site.name}: ok")
    if problems:
        raise InputError("\n".join(problems))
    if not sites:
        print(f"There is no site in {located.sites_dir}.")


@app.command()
def versions(name: Name, home: HomeOption = None) -> None:
    """Show the versions of a site that `rollback` can go back to."""
    from openceres.cli.terminal import print_table
    from openceres.site.home import Home
    from openceres.store.versions import list_versions

    store = Home.locate(home).store
    store.check_format()
    if not (kept := list_versions(store, name)):
        raise InputError(f"{name} has never been published. `openceres site list` shows the sites.")
    print_table(
        ["version", "published (UTC)", "pages", "facts", "added", "retired", "run"],
        [
            (
                *(version.number, f"{version.published_at:%Y-%m-%d %H:%M:%S}"),
                *(version.pages, version.facts, version.added, version.retired),
                f"rollback to {version.restores}" if version.restores else version.run_id,
            )
            for version in kept
        ],
    )
