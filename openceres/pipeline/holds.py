"""Which held run an operator can still act on. `version` is the number of the site's current version."""

from openceres.errors import InputError
from openceres.pipeline.gates.checks import can_be_accepted
from openceres.store.base import Store
from openceres.store.runs import RunRecord, list_runs

_RECENT_RUNS = 50


def standing_hold(store: Store, site: str, version: int | None) -> RunRecord | None:
    """The run that was held back last, unless the site has been published since."""
    runs = list_runs(store, site, _RECENT_RUNS)
    last = next((run for run in runs if run.status in ("held", "published", "unchanged")), None)
    return last if last and last.status == "held" and last.base == version else None


def hold_to_accept(store: Store, site: str, version: int | None, run_id: str | None) -> RunRecord:
    """With `run_id`, no other run will do."""
    if not (held := standing_hold(store, site, version)):
        raise InputError(f"{site} has no held run to accept: none was held since it was last published.")
    if run_id and run_id != held.run_id:
        raise InputError(f"{run_id} cannot be accepted: {site} has a newer held run, {held.run_id}. Look at that one.")
    if not can_be_accepted(held):
        raise InputError(f"The held run of {site} cannot be accepted. Fix what it reports, and run the site again.")
    return held
