"""What OpenCeres needs in Airflow's database. Run as a module, it sets a home's own database up."""

from airflow.models.pool import Pool
from airflow.utils.session import create_session
from sqlalchemy.exc import IntegrityError

from openceres.orchestration.names import BROWSER_POOL

_BROWSERS = 2


def create_browser_pool() -> None:
    """Without its pool a task stays scheduled for ever. A size that an operator chose is kept."""
    try:
        with create_session() as session:
            if Pool.get_pool(BROWSER_POOL, session=session) is None:
                description = "Bounds the OpenCeres tasks that run a browser."
                session.add(Pool(pool=BROWSER_POOL, slots=_BROWSERS, description=description, include_deferred=False))
    except IntegrityError:
        pass  # Another API server made it first.


def _main() -> None:
    from airflow.cli.cli_parser import get_parser

    for command in (["db", "migrate"], ["dags", "reserialize"]):
        arguments = get_parser().parse_args(command)
        arguments.func(arguments)
    create_browser_pool()


if __name__ == "__main__":
    _main()
