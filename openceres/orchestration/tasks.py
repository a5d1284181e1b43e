"""A site's chain of tasks, for its own DAG or as a group in a user's."""

import os
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from airflow.sdk import Asset, BaseOperator, TaskGroup, TriggerRule, chain

from openceres.errors import InputError
from openceres.orchestration.failures import FailureHandler
from openceres.orchestration.names import BROWSER_POOL, KB_ASSET, site_asset_of, table_asset_of
from openceres.orchestration.operators import GateOperator, StageOperator
from openceres.site.file import load_site, make_site
from openceres.site.home import Home
from openceres.site.settings import Site
from openceres.site.tables import Table, load_tables
from openceres.store.runs import STAGES


class SiteTaskGroup(TaskGroup):
    """A site's stages and gates as tasks of your own DAG, from `SITE.crawl` to `SITE.check_publish`.

    `site` names a site file in `home`, which is `$OPENCERES_HOME` unless given. Other arguments are `TaskGroup`'s.
    """

    def __init__(self, site: str, *, home: str | os.PathLike[str] | None = None, **kwargs: Any) -> None:
        located = Home.locate(home)
        try:
            settings = load_site(located, site)
        except InputError:
            # `crawl` reads the file again and fails with the reason. Raising here would take the whole DAG away.
            settings = make_site(site, {"source": "https://unknown.invalid/"})
        super().__init__(**{"group_id": site.replace(".", "_"), **kwargs})
        chain(*site_tasks(located, settings, load_tables(located)[0], self))


def site_tasks(
    home: Home, site: Site, tables: Mapping[str, Table], group: TaskGroup | None = None
) -> list[BaseOperator]:
    """Each stage and then its gate, not yet linked. Without a group they belong to no DAG yet."""
    shared: dict[str, Any] = {
        "home": home,
        "site": site.name,
        "execution_timeout": timedelta(minutes=site.time_limit_minutes),
        **_retrying(site, {**group.dag.default_args, **group.default_args} if group else {}),
    }
    if group:
        shared |= {"dag": group.dag, "task_group": group}
    assets = [Asset(site_asset_of(site.name)), Asset(KB_ASSET)]
    assets += [Asset(table_asset_of(name)) for name, table in tables.items() if table.takes(site.name)]
    tasks: list[BaseOperator] = []
    for stage in STAGES:
        pool: dict[str, Any] = {"pool": BROWSER_POOL} if _may_run_browser(site, stage) else {}
        outlets = assets if stage == STAGES[-1] else []
        tasks.append(StageOperator(task_id=stage, stage=stage, **pool, **shared))
        tasks.append(GateOperator(task_id=f"check_{stage}", stage=stage, outlets=outlets, **shared))
    for task in tasks:
        task.on_failure_callback = [*task.on_failure_callback, FailureHandler(home, site)]
    # Skipped learning tasks must not skip the rest, while a failure still reaches the last task and the run.
    for task in tasks[1:]:
        task.trigger_rule = TriggerRule.NONE_FAILED
    return tasks


def _retrying(site: Site, users_defaults: Mapping[str, Any]) -> dict[str, Any]:
    ours = {
        "retries": site.retries,
        "retry_delay": timedelta(seconds=30),
        "retry_exponential_backoff": 2,
        "max_retry_delay": timedelta(minutes=30),
    }
    return {name: value for name, value in ours.items() if name not in users_defaults}


def _may_run_browser(site: Site, stage: str) -> bool:
    return (stage == "render" and site.render) or (
        stage == "crawl" and (site.is_live or site.login is not None) and site.crawl.javascript != "never"
    )
