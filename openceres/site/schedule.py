"""When a site is due."""

import zlib

from croniter import croniter

from openceres.errors import InputError
from openceres.site.home import Home
from openceres.site.settings import Site

_NIGHT_MINUTES = 5 * 60


def nightly(site: str) -> str:
    """A time between midnight and five that depends on the name alone, so adding a site moves no other."""
    hour, minute = divmod(zlib.crc32(site.encode(errors="replace")) % _NIGHT_MINUTES, 60)
    return f"{minute} {hour} * * *"


def schedule_of(home: Home, site: Site) -> str | None:
    """In Airflow's terms. Airflow would report a bad cron line against the DAG file, and stop every site in it."""
    if site.schedule == "nightly":
        return nightly(site.name)
    if site.schedule and not site.schedule.startswith("@"):
        try:
            croniter(site.schedule).get_next()
        except ValueError:
            problem = f"{site.schedule!r} is not a cron line that ever comes due, such as '30 2 * * *'"
            raise InputError(f"{home.site_path(site.name)}: schedule: {problem}") from None
    return site.schedule
