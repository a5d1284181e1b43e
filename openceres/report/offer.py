"""What an operator can do about a run, and which run's facts are the published ones."""

from contextlib import suppress
from dataclasses import dataclass

from openceres.errors import InputError
from openceres.kb.rollback import before_last_change
from openceres.pipeline.gates.checks import can_be_accepted
from openceres.pipeline.holds import standing_hold
from openceres.report.inspection import RunView
from openceres.site.home import Home
from openceres.store.runs import RunRecord
from openceres.store.versions import Version, current_version, read_version


@dataclass(frozen=True)
class Offer:
    """A held run `is_standing` until the site is published or held again. A rollback would go to `earlier`."""

    is_standing: bool
    can_accept: bool
    current: Version | None
    earlier: Version | None


def offer_for(home: Home, record: RunRecord) -> Offer:
    current, earlier = current_version(home.store, record.site), None
    held = (
        standing_hold(home.store, record.site, current.number if current else None) if record.status == "held" else None
    )
    is_standing = held is not None and held.run_id == record.run_id
    with suppress(InputError):
        earlier = before_last_change(home, record.site)
    return Offer(is_standing, is_standing and can_be_accepted(record), current, earlier)


def published_run(home: Home, record: RunRecord) -> RunView | None:
    """For a run that published nothing, the one whose facts are current, as long as it is kept."""
    if record.ran("publish") or not (version := current_version(home.store, record.site)):
        return None
    with suppress(InputError):
        origin = read_version(home.store, record.site, version.restores) if version.restores else version
        return RunView(home, record.site, origin.run_id)
    return None
