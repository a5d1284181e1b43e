"""What happens when a task has failed for good. The tasks form a chain, so this is once for a run."""

from __future__ import annotations

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from airflow.sdk import BaseNotifier

from openceres._logs import get_logger
from openceres.errors import InputError, OpenCeresError
from openceres.orchestration.names import run_id_of
from openceres.site.home import Home
from openceres.site.settings import Notifier, Site, public_source
from openceres.store.runs import fail_run

if TYPE_CHECKING:
    from airflow.sdk import Context

log = get_logger("airflow.task.openceres")


@dataclass(frozen=True)
class FailureHandler:
    home: Home
    site: Site

    def __call__(self, context: Context) -> None:
        task = context["ti"]
        reason = str(context.get("exception") or f"The task {task.task_id} was stopped, or its worker was lost.")
        run_id = run_id_of(self.site.name, task.dag_id, task.run_id)
        source = public_source(self.site.source) if self.home.site_path(self.site.name).exists() else None
        try:
            fail_run(self.home.store, self.site.name, run_id, reason, source)
        except OpenCeresError as error:
            log.warning("The failure could not be recorded. %s", error)
        for settings in self.site.notify:
            try:
                _notifier(settings)({**context, "exception": reason})
            except Exception as error:  # One notifier's fault must not silence the others.
                log.warning("%s did not notify: %s", settings.notifier, error)
        # Airflow folds what callbacks log into a closed group, below a traceback. The reason belongs after both.
        log.info("::endgroup::")
        for line in reason.splitlines():
            log.error("%s", line)


def _notifier(settings: Notifier) -> BaseNotifier:
    """Imported only now: providers are too heavy for DAG parsing."""
    kind = resolve_name(settings.notifier)
    if not (isinstance(kind, type) and issubclass(kind, BaseNotifier)):
        raise InputError("it is not an Airflow notifier")
    return kind(**settings.options)
