"""`openceres airflow`"""

import argparse
import os
from typing import Annotated

import typer

from openceres.cli.options import HomeOption

# These leave the database alone, or are the user's own way to change it.
_WITHOUT_DATABASE = frozenset({"db", "version", "info", "config", "providers", "cheat-sheet"})


def airflow(
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="ARGS...", help="For example: dags test openceres_NAME")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Run Airflow's own command line, configured for this home."""
    from openceres.orchestration.airflow_home import AirflowHome
    from openceres.site.home import Home

    # Typer stops at Airflow's first word, so that Airflow gets its own --help. Our --home may follow it all the same.
    parser = argparse.ArgumentParser("openceres airflow", add_help=False, allow_abbrev=False)
    parser.add_argument("--home", default=home)
    ours, arguments = parser.parse_known_args(arguments or [])
    arguments = arguments or ["--help"]
    airflow_home = AirflowHome(Home.locate(ours.home))
    airflow_home.create()
    if arguments[0] not in _WITHOUT_DATABASE and {"-h", "--help"}.isdisjoint(arguments):
        airflow_home.prepare_database()
    command = airflow_home.command(*arguments)
    os.execve(command[0], command, airflow_home.environment())
