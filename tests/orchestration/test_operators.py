"""Whole DAG runs as `airflow dags test` does them: parameters, retries, connections and replays."""

import csv
import json
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import psycopg
import pytest
from psycopg.rows import dict_row

from openceres.orchestration.airflow_home import AirflowHome
from openceres.site.home import Home
from openceres.store.runs import list_runs, read_run
from tests.support import library
from tests.support.airflow import IN_AIRFLOW, OPENCERES, with_stand_ins, write_site_file
from tests.support.catalogues import publish
from tests.support.postgres import postgres_server
from tests.support.s3 import free_port
from tests.support.web import Reply, WebServer, link_page

pytestmark = pytest.mark.airflow

_EXAMPLE = Path(__file__).parents[2] / "examples" / "price_list.py"
_QUICK = {"method": "colon", "render": False}
_TOKEN = "token-that-must-stay-secret"
_POSTGRES_PORT = free_port()


class Run(NamedTuple):
    state: str
    run_id: str
    tasks: dict
    retries: dict


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return Home(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="module")
def run_dag(home):
    """Adding the connection is also the first command on a fresh home."""
    connection = ["connections", "add", "shop", "--conn-type", "generic", "--conn-password", _TOKEN]
    subprocess.run([*OPENCERES, "airflow", *connection, "--home", home.root], check=True, capture_output=True)
    command = [sys.executable, IN_AIRFLOW / "run_dags.py"]
    environment = with_stand_ins(AirflowHome(home).environment())
    environment["AIRFLOW_CONN_WAREHOUSE"] = f"postgres://tests:{_TOKEN}@127.0.0.1:{_POSTGRES_PORT}/tests"
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as runner:

        def run(site=None, day=None, dag_id=None, **parameters):
            print(json.dumps([dag_id or f"openceres_{site}", day, parameters]), file=runner.stdin, flush=True)
            return Run(*json.loads(runner.stdout.readline()))

        yield run


def test_trigger_parameters(home, run_dag, tmp_path):
    write_site_file(home, "shelf", library.write_pages(tmp_path, range(12)), **_QUICK)
    assert run_dag("shelf", page_limit=6).state == "success"
    assert len(library.current_facts(home, "shelf")) == 6 * 5

    stored_only = run_dag("shelf", reextract=True, relearn=True)
    assert stored_only.tasks["train"] == ["success", 1]
    assert len(library.current_facts(home, "shelf")) == 6 * 5


def test_a_gate_is_not_retried_and_its_run_can_be_accepted(home, run_dag, tmp_path):
    write_site_file(home, "small", library.write_pages(tmp_path, range(5)), gates={"min_pages": 50}, **_QUICK)
    held = run_dag("small")
    assert held.state == "failed"
    assert held.tasks["check_crawl"] == ["failed", 1]
    assert held.tasks["check_publish"][0] == "upstream_failed"

    assert run_dag("small", accept_held=True).state == "success"
    assert library.current_facts(home, "small") == library.expected_facts(range(5))


def test_bad_input_is_not_retried(home, run_dag):
    write_site_file(home, "nowhere", "no-such-folder", **_QUICK)
    run = run_dag("nowhere")
    assert (run.state, run.tasks["crawl"]) == ("failed", ["failed", 1])
    assert "no-such-folder" in read_run(home.store, "nowhere", run.run_id).error


def test_a_live_site_is_retried_gets_its_connection_and_is_never_backdated(home, run_dag):
    pages = {f"/books/{n}": library.page(n) for n in range(5)}
    outage = [Reply(status=503)]
    started = datetime.now(UTC).replace(tzinfo=None)
    with WebServer(pages | {"/": lambda _: outage.pop() if outage else link_page(pages)}) as server:
        crawl = {"retries": 0, "javascript": "never", "headers": {"X-Token": {"connection": "shop"}}}
        write_site_file(home, "live", server.url(), crawl=crawl, **_QUICK)
        run = run_dag("live", day="2020-01-01")
    assert (run.state, run.tasks["crawl"]) == ("success", ["success", 2])
    assert server.requests[-1].headers["X-Token"] == _TOKEN
    [row] = library.rows(home, "SELECT min(first_seen) AS first, count(*) AS facts FROM triples WHERE site = 'live'")
    assert row["facts"] == 25
    assert row["first"] >= started


def test_past_days_replay_an_archive_in_any_order(home, run_dag, tmp_path):
    prices = {"2021-03-01": "$1.00", "2021-03-02": "$2.00", "2021-03-03": "$3.00"}
    captures = [
        (f"{day}T12:00:00Z", f"https://books.example/{n}", library.page(n, {"Price": price} if n == 0 else {}))
        for day, price in prices.items()
        for n in range(8)
    ]
    write_site_file(home, "archive", library.write_warc(tmp_path / "books.warc.gz", captures), **_QUICK)
    for day in ("2021-03-03", "2021-03-01", "2021-03-02"):
        assert run_dag("archive", day).state == "success"
    for day, price in prices.items():
        facts = library.current_facts(home, "archive", as_of=day)
        assert {value for title, label, value in facts if (title, label) == (library.book(0)[0], "Price")} == {price}


def test_the_example_dag_runs_a_site_as_a_task_group(home, run_dag, tmp_path):
    write_site_file(home, "shop", library.write_pages(tmp_path / "pages", range(5)), retries=1, **_QUICK)
    shutil.copy(_EXAMPLE, home.airflow_dir / "dags")
    run = run_dag(dag_id="price_list", out=str(tmp_path / "prices.csv"))
    assert (run.state, run.tasks["shop.check_publish"], run.retries["shop.crawl"]) == ("success", ["success", 1], 1)
    prices = csv.DictReader((tmp_path / "prices.csv").read_text().splitlines())
    assert {row["subject"]: float(row["number"]) for row in prices} == {library.book(n)[0]: 12.5 + n for n in range(5)}
    assert [record.run_id for record in list_runs(home.store, "shop")] == [f"price_list__{run.run_id}"]


def test_a_task_group_follows_its_dags_branches_and_defaults(home, run_dag):
    shutil.copy(IN_AIRFLOW / "users_dag.py", home.airflow_dir / "dags")
    run = run_dag(dag_id="users_dag")
    assert [state for name, (state, _) in run.tasks.items() if name.startswith("not_chosen.")] == ["skipped"] * 16
    assert (run.state, run.tasks["no_file.crawl"], run.retries["no_file.crawl"]) == ("failed", ["failed", 1], 7)
    assert (home.root / "failed-task").read_text() == "no_file.crawl"


def test_the_example_dag_keeps_a_postgresql_table_in_step(home, run_dag, tmp_path):
    shutil.copy(_EXAMPLE.with_name("postgres_copy.py"), home.airflow_dir / "dags")
    with postgres_server(_POSTGRES_PORT, "tests", _TOKEN, tmp_path / "postgres.log") as address:

        def copy():
            assert run_dag(dag_id="postgres_copy").state == "success"
            with psycopg.connect(address, row_factory=dict_row) as database:
                rows = database.execute('SELECT * FROM facts ORDER BY id COLLATE "C"').fetchall()
                written = database.execute("SELECT object, xmin FROM facts WHERE site = 'copied'").fetchall()
            assert rows == library.rows(home, f"SELECT {', '.join(rows[0])} FROM current_triples ORDER BY id")
            return {row["object"]: row["xmin"] for row in written}

        odd = "O'Hara's\t\\N; --"
        publish(home, "copied", {"k": ("Kettle", {"Price": "$4", "By": odd}), "p": ("Pan", {"Price": "$3"})})
        before = copy()
        publish(home, "copied", {"k": ("Kettle", {"Price": "$5", "By": odd})})
        after = copy()
    assert (before.keys(), after.keys()) == ({"$4", "$3", odd}, {"$5", odd})
    assert before[odd] == after[odd]
