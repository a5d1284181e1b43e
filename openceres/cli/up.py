"""`openceres up`"""

import signal
from types import FrameType
from typing import Annotated

import typer

from openceres.cli.options import HomeOption

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def up(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="The port on 127.0.0.1.", show_default="8080")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Run Airflow on loopback, with a DAG for each site and the OpenCeres views."""
    from openceres.orchestration.airflow_home import ADMIN, AirflowHome
    from openceres.orchestration.services import Services
    from openceres.site.home import Home

    airflow_home = AirflowHome(Home.locate(home))
    airflow_home.create()
    services = Services(airflow_home, port or airflow_home.port())
    for number in _STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # Respect nohup.
            signal.signal(number, _stop_once)
    typer.echo(f"Starting Airflow. Its logs are in {airflow_home.logs}", err=True)
    try:
        with services.running():
            typer.echo(
                f"\n  URL:       {services.url}"
                f"\n  Login:     {ADMIN}"
                f"\n  Password:  {airflow_home.password()}"
                "\n\nAirflow is ready. Choose OpenCeres in its side bar. Press Ctrl-C to stop."
            )
            services.watch()
    except KeyboardInterrupt:
        typer.echo("Airflow has stopped.", err=True)


def _stop_once(_number: int, _frame: FrameType | None) -> None:
    """A second Ctrl-C must not cut the shutdown short and leave processes behind."""
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt
