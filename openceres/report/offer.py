"""What an operator can do about a run, and which run's facts are the published ones."""

from collections.abc import Sequence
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


def was_withdrawn(record: RunRecord, versions: Sequence[Version]) -> bool:
    """Whether a rollback among the `versions` went back to before what the run published."""
    number = record.stages["publish"].counts.get("version", 0) if record.ran("publish") else 0
    return any(version.restores and version.restores < number < version.number for version in versions)


def published_run(home: Home, record: RunRecord) -> RunView | None:
    """For a run that published nothing or was withdrawn, the one whose facts are current, as long as it is kept."""
    version = current_version(home.store, record.site)
    if not version or (record.ran("publish") and not was_withdrawn(record, [version])):
        return None
    with suppress(InputError):
        origin = read_version(home.store, record.site, version.restores) if version.restores else version
        return RunView(home, record.site, origin.run_id)
    return None
