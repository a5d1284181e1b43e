"""`openceres up` with the real scheduler, and the plugin in a logged-in Chromium. One Airflow serves all the tests."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import psutil
import pytest

from openceres.site.home import Home
from openceres.store.runs import LEARNING_STAGES
from tests.support import library
from tests.support.airflow import OPENCERES, Api, with_stand_ins, write_site_file
from tests.support.chromium import chromium, eventually, find, follow, texts
from tests.support.crawling import wait_until_ended
from tests.support.hostile import MARKUP_AS_TEXT, hostile_page
from tests.support.s3 import free_port
from tests.support.web import WebServer

pytestmark = pytest.mark.airflow

_USERS_DAG = """
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Asset

with DAG("downstream", schedule=[Asset("openceres://sites/books")], is_paused_upon_creation=False):
    EmptyOperator(task_id="use_the_facts")

with DAG("paused", schedule="@daily", start_date=datetime(2020, 1, 1)):
    EmptyOperator(task_id="never_runs")
"""
_ROUTES = ["", "search", "dags/openceres_trap", "sites/trap", "sites/trap/predicates", "sites/trap/pages"]
_ROUTES += ["sites/trap/page?page=0.html", "sites/trap/facts/0"]


@dataclass
class Airflow:
    home: Home
    url: str
    password: str
    process: subprocess.Popen
    api: Api
    beacon: WebServer
    notifications: Path


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    """`books` is new, a gate holds `held` back, `typo` has a broken file, and `trap` was published before.

    Their first runs have ended when this yields. Afterwards it checks that Ctrl-C stops everything.
    """
    folder = tmp_path_factory.mktemp("up")
    home, notifications = Home(folder / "home"), folder / "notifications"
    books = library.write_pages(folder / "books", range(12))
    write_site_file(home, "books", books)
    notify = [{"notifier": "no.such.Notifier"}]
    notify += [
        {"notifier": "stand_ins.FileNotifier", "options": {"path": str(notifications), "text": "{{ exception }}"}}
    ]
    write_site_file(home, "held", books, gates={"min_pages": 50}, notify=notify)
    write_site_file(home, "typo", books, shedule="nightly")
    (home.airflow_dir / "dags").mkdir(parents=True)
    (home.airflow_dir / "dags" / "downstream.py").write_text(_USERS_DAG)
    environment = with_stand_ins(os.environ) | {
        "AIRFLOW__CORE__AUTH_MANAGER": "stand_ins.GuestAuthManager",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": "admin:admin,guest:viewer",
        "AIRFLOW__CORE__PARALLELISM": "2",
        "AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "0.3",
    }
    command = [*OPENCERES, "up", "--home", home.root, "--port", str(free_port())]
    with (
        WebServer() as beacon,
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process,
    ):
        try:
            trap = library.write_pages(folder / "trap", range(20, 80))
            (trap / "0.html").write_text(hostile_page(0, beacon.url("")))
            library.run(home, trap, "trap", method="colon")
            banner = ""
            for line in process.stdout:
                banner += line
                if "Ctrl-C" in line:
                    break
            url, login, password = re.search(r"URL: +(\S+)\s+Login: +(\S+)\s+Password: +(\S+)", banner).groups()
            with Api(url) as api:
                api.log_in(login, password)
                for dag_id in ("openceres_books", "openceres_held", "openceres_typo", "downstream"):
                    api.ended_runs(dag_id)
                yield Airflow(home, url, password, process, api, beacon, notifications)
            family = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(signal.SIGINT)
            assert process.wait(120) == 0
            assert wait_until_ended(family) == []
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def browser(airflow):
    with chromium() as browser:
        browser.get(airflow.url)
        find(browser, "[name=username]").send_keys("admin")
        find(browser, "[name=password]").send_keys(airflow.password + "\n")
        find(browser, "a[href$='/plugin/openceres']")
        yield browser


def open_view(browser, url):
    """Goes to one of Airflow's own pages, and into the plugin's frame on it."""
    browser.switch_to.default_content()
    browser.get(url)
    browser.switch_to.frame(find(browser, "iframe[title=OpenCeres]"))
    find(browser, "main h1")


def test_everything_listens_on_loopback(airflow):
    family = psutil.Process(airflow.process.pid).children(recursive=True)
    pids = {process.pid for process in family}
    listening = [c.laddr for c in psutil.net_connections() if c.pid in pids and c.status == psutil.CONN_LISTEN]
    assert {f"http://{address.ip}:{address.port}" for address in listening} == {airflow.url}


def test_a_second_up_is_refused(airflow):
    command = [*OPENCERES, "up", "--home", airflow.home.root, "--port", str(free_port())]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, "already up" in result.stderr) == (2, True)


@pytest.mark.parametrize("route", [*_ROUTES, "docs", "openapi.json", "static/views.css"])
def test_anonymous_requests_get_401(airflow, route):
    with Api(airflow.url) as anonymous:
        assert anonymous.get(f"/openceres/{route}").status_code == 401
        assert anonymous.get(f"/openceres/{route}", headers={"Cookie": "_token=forged"}).status_code in (401, 403)


def test_a_site_is_open_only_to_those_who_may_read_its_dag(airflow):
    passwords = json.loads(next(airflow.home.airflow_dir.glob("*passwords*")).read_text())
    with Api(airflow.url) as guest:
        guest.log_in("guest", passwords["guest"])
        for route in [*_ROUTES[2:], "search?site=trap"]:
            assert guest.get(f"/openceres/{route}").status_code == 403
        assert re.findall(r'data-site="(\w+)"', guest.get("/openceres/").text) == ["books"]
        assert "onerror" not in guest.get("/openceres/search?q=img").text
    found = airflow.api.get("/openceres/search?q=img").text
    assert "onerror" in found
    assert "onerror" in airflow.api.get(re.search(r"/openceres/entities/\w+", found)[0]).text


@pytest.mark.parametrize(
    ("route", "status", "words"),
    [
        ("sites/unknown", 404, "has no run yet"),
        ("sites/a%20b", 404, "cannot name a site"),
        ("sites/trap?run=gone", 404, "has no run gone"),
        ("sites/trap/page?page=<b>", 404, "read no page &lt;b&gt;"),
        ("sites/trap/facts/0", 404, "never published"),
        ("dags/downstream", 404, "not an OpenCeres site"),
        ("search?offset=-1", 400, "offset"),
        ("sites/trap?added=99999", 200, "1 to 10 of 305"),
    ],
)
def test_odd_addresses_are_explained(airflow, route, status, words):
    reply = airflow.api.get(f"/openceres/{route}")
    assert (reply.status_code, words in reply.text) == (status, True)


def test_a_failed_gate_is_red_notifies_and_ends_its_log_with_the_reason(airflow):
    [run] = airflow.api.ended_runs("openceres_held")
    gate = airflow.api.tasks(run)["check_crawl"]
    assert (run["state"], gate["state"], gate["try_number"]) == ("failed", "failed", 1)
    reason = airflow.notifications.read_text()
    assert "expected at least 50, saw 12" in reason
    log = airflow.api.read(f"dags/openceres_held/dagRuns/{run['dag_run_id']}/taskInstances/check_crawl/logs/1")
    lines = [line["event"] for line in log["content"] if not line["event"].startswith("::")]
    assert "\n".join(lines).endswith(reason)
    assert len(lines) < 15


def test_a_broken_site_file_is_red(airflow):
    assert airflow.api.ended_runs("openceres_typo")[0]["state"] == "failed"


def test_a_new_site_runs_at_once_and_its_asset_starts_a_users_dag(airflow):
    [run] = [run for run in airflow.api.runs("openceres_books") if run["dag_run_id"] != "again"]
    assert (run["run_type"], run["state"]) == ("scheduled", "success")
    assert airflow.api.tasks(run)["render"]["pool"] == "openceres_browsers"
    assert library.current_facts(airflow.home, "books") == library.expected_facts(range(12))
    assert airflow.api.ended_runs("downstream")[0]["run_type"] == "asset_triggered"
    events = airflow.api.read("assets/events", source_run_id=run["dag_run_id"])["asset_events"]
    told = {"site": "books", "version": 1, "facts": 60, "added": 60, "retired": 0}
    told["changes"] = {"added": 60, "removed": 0, "changed": 0}
    assert {event["name"]: event["extra"] for event in events} == {
        "openceres://kb": told,
        "openceres://sites/books": told,
    }


def test_the_views_lead_from_the_sites_to_a_facts_history(airflow, browser):
    open_view(browser, f"{airflow.url}/plugin/openceres")
    assert texts(browser, "[data-site] th")[:2] == ["typo", "held"]
    assert "expected at least 50, saw 12" in find(browser, "[data-site=held]").text
    follow(browser, "trap")
    assert "Facts published 305" in find(browser, "#funnel").text.replace("\n", " ")
    follow(browser, "Next")
    assert "11 to 20 of 305" in find(browser, "#added footer").text
    follow(browser, "Predicates")
    assert texts(browser, "tbody th a") == ["Author", "Publisher", "Published", "Pages", "Price"]
    follow(browser, "Price")
    assert find(browser, "h2").text == "61 facts"
    follow(browser, "History")
    assert "now" in find(browser, "#history").text
    loaded = browser.execute_script("return performance.getEntriesByType('resource').map(entry => entry.name)")
    assert loaded == []


def test_each_task_and_run_links_to_its_view(airflow, browser):
    [run] = airflow.api.ended_runs("openceres_held")
    path = f"dags/openceres_held/dagRuns/{run['dag_run_id']}/taskInstances/check_crawl/links"
    page = f"{airflow.url}/dags/openceres_held/runs/{run['dag_run_id']}"
    for url in (
        airflow.api.read(path)["extra_links"]["OpenCeres run"],
        f"{page}/plugin/openceres-dag_run",
        f"{page}/tasks/crawl/plugin/openceres-task_instance",
    ):
        open_view(browser, url)
        assert re.search(r"pages read.*at least 50\s+12\s+Failed", find(browser, "#gates").text, re.DOTALL)


def test_the_views_follow_airflows_theme(airflow, browser):
    open_view(browser, f"{airflow.url}/plugin/openceres")

    def background():
        return browser.execute_script("return getComputedStyle(document.body).backgroundColor")

    light = background()
    browser.execute_script("parent.document.documentElement.className = 'dark'")
    assert eventually(browser, lambda: background() != light)


def test_a_crawled_page_runs_no_script_and_makes_no_request(airflow, browser):
    open_view(browser, f"{airflow.url}/plugin/openceres/openceres/sites/trap/page?{urlencode({'page': '0.html'})}")
    assert MARKUP_AS_TEXT in texts(browser, ".fact p")
    for spot in (None, ".fact"):
        if spot:
            find(browser, spot).click()
        assert browser.execute_script("return document.querySelector('iframe').contentDocument") is None
        browser.switch_to.frame(find(browser, "iframe"))
        find(browser, ":target" if spot else "[data-openceres=subject]")
        find(browser, "#bait").click()
        assert "HACKED" not in find(browser, "body").text
        assert browser.execute_script("return origin") == "null"
        browser.switch_to.parent_frame()
    assert "hacked" not in browser.title
    assert airflow.beacon.paths() == []


def test_an_unchanged_site_skips_learning_and_ends_green(airflow):
    airflow.api.create("dags/openceres_books/dagRuns", logical_date=None, dag_run_id="again")
    run = airflow.api.ended_runs("openceres_books", 2)[-1]
    skipped = {name for name, task in airflow.api.tasks(run).items() if task["state"] == "skipped"}
    assert skipped == {task for stage in LEARNING_STAGES for task in (stage, f"check_{stage}")}
    assert run["state"] == "success"


def test_a_backfill_is_created_while_others_write_to_the_database(airflow):
    days = ["--from-date", "2021-03-01", "--to-date", "2021-03-20"]
    command = [*OPENCERES, "airflow", "backfill", "create", "--dag-id", "paused", *days, "--home", airflow.home.root]
    with (
        closing(sqlite3.connect(airflow.home.airflow_dir / "airflow.db", timeout=120)) as database,
        subprocess.Popen(command) as backfill,
    ):
        while backfill.poll() is None:
            with database:
                database.execute("UPDATE slot_pool SET description = random() WHERE pool = 'default_pool'")
                time.sleep(0.02)
            time.sleep(0.02)
    assert (backfill.returncode, len(airflow.api.runs("paused"))) == (0, 20)
