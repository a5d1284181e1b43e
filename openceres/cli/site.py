"""`openceres site`."""

import shutil
from typing import TYPE_CHECKING, Annotated

import typer

from openceres.cli.options import SOURCE_HELP, HomeOption, KindOption, MethodOption, SeedsOption
from openceres.errors import InputError

if TYPE_CHECKING:
    from openceres.site.home import Home

app = typer.Typer(help="Add, list, check, rename and remove sites.", no_args_is_help=True, rich_markup_mode=None)

Name = Annotated[str, typer.Argument(metavar="NAME")]
Force = Annotated[bool, typer.Option("--force", help="Go on although a run of the site seems to be under way.")]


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
    """Show each site, with its last run, its published facts and its size in the store."""
    from rich.filesize import decimal

    from openceres.cli.terminal import print_table
    from openceres.orchestration.dag_states import dag_states_of
    from openceres.report.sites import site_statuses
    from openceres.site.home import Home
    from openceres.store.sites import site_entries

    located = Home.locate(home)
    if not (sites := site_statuses(located, lambda _: True, dag_states_of(located))):
        print(f"There is no site in {located.sites_dir}. Add one with `openceres site add NAME SOURCE`.")
        return
    rows: list[tuple[object, ...]] = []
    for site in sorted(sites, key=lambda site: site.name):
        name, started = site.name, site.last_run and site.last_run.started_at
        status, source = {
            "new": ("never run", site.source),
            "damaged": ("damaged", f"see `openceres site versions {name}`"),
            "broken": ("broken file", "see `openceres site check`"),
            "orphaned": ("orphaned", f"no site file: add it again, or `openceres site remove {name}`"),
        }.get(site.status, (site.status, site.source))
        size = (site.versions[0].pages, site.versions[0].facts) if site.versions else (None, None)
        entries = [] if site.status == "broken" else site_entries(located.store, name)
        disk = decimal(sum(entry.size for entry in entries)) if site.status != "broken" else None
        last, due = (f"{moment:%Y-%m-%d %H:%M}" if moment else None for moment in (started, site.next_run))
        rows.append((name, status, last, *size, source, disk, due))
    print_table(["site", "status", "last run (UTC)", "pages", "facts", "source", "disk", "next run (UTC)"], rows)


@app.command()
def check(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Default: all sites.")] = None,
    home: HomeOption = None,
) -> None:
    """Validate site files, and that their sources and seeds can be read. Makes no request."""
    from openceres.pipeline.request import check_inputs
    from openceres.site.file import load_site, load_sites
    from openceres.site.home import Home
    from openceres.site.schedule import schedule_of

    located = Home.locate(home)
    sites, broken = ([load_site(located, name)], {}) if name else load_sites(located)
    problems = [str(error) for error in broken.values()]
    for site in sites:
        try:
            check_inputs(located, site)
            schedule_of(located, site)
        except InputError as error:
            path = f"{located.site_path(site.name)}: "
            problems.append(path + str(error).removeprefix(path))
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


@app.command()
def rename(
    old: Annotated[str, typer.Argument(metavar="OLD")],
    new: Annotated[str, typer.Argument(metavar="NEW")],
    force: Force = False,
    home: HomeOption = None,
) -> None:
    """Give a site another name. Its ids, history, versions and runs stay."""
    from openceres.pipeline.steps import explaining_full_disk
    from openceres.pipeline.upkeep import check_idle, rename_site
    from openceres.site.home import Home

    located = Home.locate(home)
    if not force:
        check_idle(located, old)
    with explaining_full_disk(located):
        rename_site(located, old, new)
    _delete_task_logs(located, old)
    print(f"{old} is now {new}. Its DAG and its asset have the new name too.")


@app.command()
def remove(
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    force: Force = False,
    home: HomeOption = None,
) -> None:
    """Delete a site's file, facts, history and stored pages. This cannot be undone."""
    from openceres.pipeline.steps import explaining_full_disk
    from openceres.pipeline.upkeep import check_exists, check_idle, remove_site
    from openceres.site.home import Home

    located = Home.locate(home)
    check_exists(located, name)
    if not force:
        check_idle(located, name)
    if not yes:
        typer.confirm(f"Delete {name} with all its facts, history and stored pages, for good?", abort=True, err=True)
    with explaining_full_disk(located):
        remove_site(located, name)
    _delete_task_logs(located, name)
    print(f"Removed {name}.")


def _delete_task_logs(home: "Home", site: str) -> None:
    from openceres.orchestration.task_logs import logs_of

    shutil.rmtree(logs_of(home.airflow_dir / "logs", site), ignore_errors=True)
