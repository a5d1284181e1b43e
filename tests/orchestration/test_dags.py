"""The DAG file, as Airflow parses it."""

import json
import subprocess
import sys

import pytest

from openceres.orchestration.airflow_home import AirflowHome
from openceres.site.home import Home
from openceres.store.runs import STAGES
from tests.support.airflow import write_site_file

pytestmark = pytest.mark.airflow

_DESCRIBE = """
import json, sys
from airflow.dag_processing.dagbag import DagBag
from openceres._resources import shipped_folder

before = set(sys.modules)
bag = DagBag(shipped_folder("dags"))
imported = sorted({name.partition(".")[0] for name in set(sys.modules) - before})
dags = {
    dag.dag_id: {
        "schedule": dag.schedule,
        "chain": [task.task_id for task in dag.topological_sort()],
        "upstream": [len(task.upstream_task_ids) for task in dag.topological_sort()],
        "browsers": [task.task_id for task in dag.tasks if task.pool == "openceres_browsers"],
        "limits": sorted({(task.retries, str(task.execution_timeout)) for task in dag.tasks}),
        "assets": [asset.uri for task in dag.tasks for asset in task.outlets],
        "problem": getattr(dag.tasks[0], "problem", None),
    }
    for dag in bag.dags.values()
}
print(json.dumps({"dags": dags, "errors": bag.import_errors, "imported": imported}))
"""
_BROKEN = {
    "typo.yaml": ("source: pages\nshedule: nightly", "openceres_typo", "shedule"),
    "not-yaml.yaml": ("source: [", "openceres_not-yaml", "not valid YAML"),
    "late.yaml": ("source: pages\nschedule: 99 2 * * *", "openceres_late", "schedule"),
    "never.yaml": ("source: pages\nschedule: 0 0 30 2 *", "openceres_never", "schedule"),
    "odd name.yaml": ("source: pages", "openceres_odd_name", "cannot name a site"),
}


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("home"))
    for number in range(20):
        write_site_file(home, f"shop-{number}", "https://shop.example/")
    write_site_file(home, "plain", "https://shop.example/", crawl={"javascript": "never"}, schedule="manual")
    write_site_file(home, "saved.v2", "pages", schedule="15 6 * * 1", retries=1, time_limit_minutes=20)
    for file, (text, _, _) in _BROKEN.items():
        (home.sites_dir / file).write_text(text)
    (home.sites_dir / "plain.yml").write_text("source: pages")
    home.tables_dir.mkdir()
    (home.tables_dir / "prices.yaml").write_text("{sites: [plain], columns: {price: money}}")
    (home.tables_dir / "broken.yaml").write_text("columns: [")
    airflow = AirflowHome(home)
    airflow.create()
    output = subprocess.check_output([sys.executable, "-c", _DESCRIBE], env=airflow.environment(), text=True)
    return json.loads(output.splitlines()[-1])


def test_each_stage_and_each_gate_is_a_task_in_one_chain(parsed):
    dag = parsed["dags"]["openceres_saved.v2"]
    assert dag["chain"] == [task for stage in STAGES for task in (stage, f"check_{stage}")]
    assert dag["upstream"] == [0] + [1] * 15


def test_a_tables_asset_is_emitted_by_its_sites(parsed):
    emitting = [name for name, dag in parsed["dags"].items() if "openceres://tables/prices" in dag["assets"]]
    assert emitting == ["openceres_plain"]


def test_parsing_imports_nothing_heavy(parsed):
    heavy = {"duckdb", "great_expectations", "lxml", "minio", "numpy", "pandas", "pyarrow", "scipy"}
    assert not {*heavy, "selenium", "sklearn"} & set(parsed["imported"])
    assert "openceres" in parsed["imported"]


def test_nightly_sites_are_spread_over_the_night(parsed):
    schedules = [parsed["dags"][f"openceres_shop-{number}"]["schedule"].split() for number in range(20)]
    assert all(int(hour) < 5 and rest == ["*"] * 3 for _, hour, *rest in schedules)
    assert len({hour for _, hour, *_ in schedules}) > 3
    assert len(set(map(tuple, schedules))) > 15


def test_a_site_sets_its_schedule_and_limits(parsed):
    assert parsed["dags"]["openceres_saved.v2"]["schedule"] == "15 6 * * 1"
    assert parsed["dags"]["openceres_saved.v2"]["limits"] == [[1, "0:20:00"]]
    assert parsed["dags"]["openceres_plain"]["schedule"] is None


def test_every_task_that_may_start_a_browser_is_in_the_pool(parsed):
    assert parsed["dags"]["openceres_shop-0"]["browsers"] == ["crawl", "render"]
    assert parsed["dags"]["openceres_plain"]["browsers"] == ["render"]
    assert parsed["dags"]["openceres_saved.v2"]["browsers"] == ["render"]


@pytest.mark.parametrize("file", _BROKEN)
def test_a_broken_site_file_gives_a_failing_dag_and_hides_no_other(parsed, file):
    _, dag_id, cause = _BROKEN[file]
    assert parsed["errors"] == {}
    assert len(parsed["dags"]) == 22 + len(_BROKEN)
    assert file in parsed["dags"][dag_id]["problem"]
    assert cause in parsed["dags"][dag_id]["problem"]
