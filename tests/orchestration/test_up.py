"""`openceres up` with the real scheduler, and the plugin in a logged-in Chromium. One Airflow serves all the tests."""

import re
import sqlite3
import subprocess
import time
from contextlib import closing
from urllib.parse import urlencode

import psutil
import pytest

from openceres.store.actions import list_actions
from openceres.store.runs import LEARNING_STAGES
from tests.support import library
from tests.support.airflow import OPENCERES, Api, wait_for
from tests.support.chromium import chromium, eventually, find, follow, press, texts
from tests.support.hostile import MARKUP_AS_TEXT
from tests.support.s3 import free_port
from tests.support.up import form_token_of, log_in, open_view, running_airflow

pytestmark = pytest.mark.airflow

_ROUTES = ["", "search", "dags/openceres_trap", "sites/trap", "sites/trap/predicates", "sites/trap/pages"]
_ROUTES += ["sites/trap/page?page=0.html", "sites/trap/facts/0", "sites/trap/review", "sites/trap/spot?page=0.html"]
_ROUTES += ["sites/trap/download?download=csv"]


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    with running_airflow(tmp_path_factory.mktemp("up")) as airflow:
        yield airflow


@pytest.fixture(scope="module")
def browser(airflow):
    with chromium() as browser:
        browser.get(airflow.url)
        log_in(browser, airflow)
        yield browser


def test_everything_listens_on_loopback(airflow):
    family = psutil.Process(airflow.process.pid).children(recursive=True)
    pids = {process.pid for process in family}
    listening = [c.laddr for c in psutil.net_connections() if c.pid in pids and c.status == psutil.CONN_LISTEN]
    assert {f"http://{address.ip}:{address.port}" for address in listening} == {airflow.url}


def test_a_second_up_is_refused(airflow):
    command = [*OPENCERES, "up", "--home", airflow.home.root, "--port", str(free_port())]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, "already up" in result.stderr) == (2, True)


@pytest.mark.parametrize("route", [*_ROUTES, "tables", "changes", "docs", "openapi.json", "static/views.css"])
def test_anonymous_requests_get_401(airflow, route):
    with Api(airflow.url) as anonymous:
        assert anonymous.get(f"/openceres/{route}").status_code == 401
        assert anonymous.get(f"/openceres/{route}", headers={"Cookie": "_token=forged"}).status_code in (401, 403)


def test_a_site_is_open_only_to_those_who_may_read_its_dag(airflow):
    with Api(airflow.url) as guest:
        guest.log_in("guest", airflow.password_of("guest"))
        for route in [*_ROUTES[2:], "search?site=trap", "tables/prices?site=trap", "changes?site=trap"]:
            assert guest.get(f"/openceres/{route}").status_code == 403
        assert re.findall(r'data-site="(\w+)"', guest.get("/openceres/").text) == ["books"]
        assert "onerror" not in guest.get("/openceres/search?q=img").text
        for route in ("tables/prices", "tables/prices?download=csv", "changes?since=2000-01-01"):
            assert ("books" in (text := guest.get(f"/openceres/{route}").text), "trap" in text) == (True, False)
    found = airflow.api.get("/openceres/search?q=img").text
    assert "onerror" in found
    assert "Where it is described" in airflow.api.get(re.search(r"/openceres/entities/\w+", found)[0]).text


@pytest.mark.parametrize(
    ("route", "status", "words"),
    [
        ("sites/unknown", 404, "has no run yet"),
        ("sites/a%20b", 404, "cannot name a site"),
        ("sites/trap?run=gone", 404, "has no run gone"),
        ("sites/trap/page?page=<b>", 404, "read no page &lt;b&gt;"),
        ("sites/trap/facts/0", 404, "never published"),
        ("dags/downstream", 404, "not an OpenCeres site"),
        ("tables/absent", 404, "no table absent"),
        ("tables/prices?sort=x%22", 404, "has no column"),
        ("changes?since=soon", 200, "is not a date"),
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
    [mail] = airflow.mails
    assert (mail["To"], mail["Subject"]) == ("ada@stacks.test", "openceres_held failed")
    reason = "\n".join(mail.get_body().get_content().splitlines())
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
    told["changes"] = {"added": 12, "removed": 0, "changed": 0}
    assert {event["name"]: event["extra"] for event in events} == {
        "openceres://kb": told,
        "openceres://sites/books": told,
        "openceres://tables/prices": told,
    }


def test_the_views_lead_from_the_sites_to_a_facts_history(airflow, browser):
    open_view(browser, f"{airflow.url}/plugin/openceres")
    assert texts(browser, "[data-site] th")[:3] == ["typo", "locked", "held"]
    assert "Only 12 of the 50 pages that the site needs were read" in find(browser, "[data-site=held]").text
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


def test_a_table_is_sorted_filtered_and_downloaded_and_a_change_leads_to_its_fact(airflow, browser):
    open_view(browser, f"{airflow.url}/plugin/openceres")
    for link in ("Tables", "prices", "price", "price ↑"):
        follow(browser, link)
    find(browser, "form.row [name=q]").send_keys("books valdane")
    press(browser, "Filter")
    assert texts(browser, "tbody td:nth-child(4)") == ["19.5", "12.5"]
    rows = airflow.api.get(browser.find_element("link text", "csv").get_property("href")).text.splitlines()
    assert [row.split(",")[-2] for row in rows] == ["price", "19.5", "12.5"]
    follow(browser, "Changes")
    follow(browser, find(browser, "tbody a").text)
    assert "now" in find(browser, "#history").text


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
    follow(browser, "Teach a value")
    browser.switch_to.frame(find(browser, "iframe"))
    find(browser, "#bait").click()
    assert "HACKED" not in find(browser, "body").text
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


def listed(airflow):
    """Each site's status in `openceres site list`."""
    table = subprocess.check_output([*OPENCERES, "site", "list", "--home", airflow.home.root], text=True)
    return dict(re.findall(r"^(\w+) +(\w+)", table, re.MULTILINE)[1:])


def actions(airflow, site):
    return [(action.by, action.what) for action in reversed(list_actions(airflow.home.store, site, 9))]


def test_sites_and_site_list_show_what_airflow_knows(airflow, browser):
    airflow.api.patch("/api/v2/dags/openceres_books", json={"is_paused": True}).raise_for_status()
    browser.get(f"{airflow.url}/openceres/")
    shown = dict(zip(texts(browser, "[data-site] th"), texts(browser, "[data-site] .pill:first-child"), strict=True))
    expected = {"typo": "broken", "locked": "failed", "held": "held", "trap": "orphaned", "books": "paused"}
    assert {site: status.split()[0].lower() for site, status in shown.items()} == listed(airflow) == expected
    assert "names the connection absent" in find(browser, "[data-site=locked]").text
    for site, words in (("trap", "Orphaned"), ("books", "Paused"), ("typo", "Broken site file")):
        assert words in re.search(r"</h1>(.*?)</span>", airflow.api.get(f"/openceres/sites/{site}").text, re.DOTALL)[1]
    next_run = find(browser, "[data-site=locked] td:nth-child(4) time").get_attribute("datetime")
    assert next_run == airflow.api.read("dags/openceres_locked")["next_dagrun_run_after"]
    assert wait_for(lambda: airflow.api.read("monitor/health")["triggerer"]["status"], "the triggerer") == "healthy"


def test_a_field_is_taught_by_pointing_and_a_predicate_dropped(airflow, browser):
    airflow.api.patch("/api/v2/dags/openceres_books", json={"is_paused": True}).raise_for_status()
    inspector = "openceres/sites/books/page?page=1.html"
    open_view(browser, f"{airflow.url}/plugin/openceres/{inspector}")
    follow(browser, "Teach a value")
    browser.switch_to.frame(find(browser, "iframe"))
    browser.find_element("xpath", "//td[contains(., 'Tern House')]").click()
    browser.switch_to.parent_frame()
    assert find(browser, "[name=value]").get_property("value") == "Tern House"
    find(browser, "[name=name]").send_keys("Imprint")
    press(browser, "Show the effect")
    assert "Found on 12 of 12 pages" in (effect := find(browser, ".effect").text) and "Heron Books" in effect
    press(browser, "Save and re-extract")
    assert "waits, as the DAG is paused" in find(browser, "[role=status]").text
    # One run does for both corrections.
    [waiting] = [run["dag_run_id"] for run in airflow.api.runs("openceres_books") if run["state"] == "queued"]
    airflow.api.delete(f"/api/v2/dags/openceres_books/dagRuns/{waiting}").raise_for_status()

    browser.get(f"{airflow.url}/{inspector}")
    browser.find_element("xpath", "//div[@class='fact'][contains(., 'Publisher')]//a[.='Edit']").click()
    assert "12 facts on 12 pages would retire" in find(browser, "#drop").text
    press(browser, "Drop and re-extract")
    ended = len(airflow.api.ended_runs("openceres_books"))
    airflow.api.patch("/api/v2/dags/openceres_books", json={"is_paused": False}).raise_for_status()
    assert airflow.api.ended_runs("openceres_books", ended + 1)[-1]["state"] == "success"
    expected = {(s, p.replace("Publisher", "Imprint"), o) for s, p, o in library.expected_facts(range(12))}
    assert library.current_facts(airflow.home, "books") == expected
    assert actions(airflow, "books") == [("admin", 'Taught the field "Imprint"'), ("admin", 'Dropped "Publisher"')]
    assert airflow.api.read("eventLogs", event="openceres", owner="admin")["total_entries"] == 2

    browser.get(f"{airflow.url}/openceres/sites/books")
    browser.find_element("xpath", "//button[.='Roll back']").click()
    press(browser, find(browser, "#rollback .primary").text)
    assert "rolled back to version" in find(browser, "[data-site=books]").text
    follow(browser, "books")
    assert "no longer published" in find(browser, "#withdrawn").text
    follow(browser, "Predicates")
    assert {"Publisher", "Imprint"} & set(texts(browser, "tbody th a")) == {"Publisher"}
    assert library.current_facts(airflow.home, "books") == library.expected_facts(range(12))


def test_a_site_is_reviewed_in_one_save_and_downloaded(airflow, browser):
    def control(title, selector):
        return find(browser, f"[data-part]:has([placeholder='{title}']) {selector}")

    def saves():
        return [run for run in airflow.api.runs("openceres_books") if run["dag_run_id"].startswith("correct")]

    open_view(browser, f"{airflow.url}/plugin/openceres/openceres/sites/books")
    follow(browser, "Review")
    control("Pages", "a").click()
    browser.switch_to.frame("spot")
    browser.switch_to.frame(find(browser, "iframe"))
    eventually(browser, lambda: find(browser, "[data-openceres=value]").text.isdecimal())
    browser.switch_to.parent_frame()
    browser.switch_to.parent_frame()
    for title in ("Published", "Imprint"):
        control(title, "[data-selects]").click()
    find(browser, "[data-sets=drop]").click()
    control("Pages", ".title").send_keys("Leaves")
    control("Author", "[value=subject]").click()
    control("Price", "[value=subject]").click()
    before = len(saves()), len(airflow.api.ended_runs("openceres_books"))
    press(browser, "Save and re-extract")
    assert "has become “the subject” already" in find(browser, "[role=alert]").text and len(saves()) == before[0]
    for title in ("Author", "Price"):
        control(title, "[value=keep]").click()
    assert find(browser, "#review [role=status]").text == "3 changed"
    press(browser, "Save and re-extract")
    assert airflow.api.ended_runs("openceres_books", before[1] + 1)[-1]["state"] == "success"
    assert len(saves()) == before[0] + 1
    browser.get(f"{airflow.url}/openceres/sites/books")
    find(browser, "[popovertarget=download]").click()
    table = airflow.api.get(browser.find_element("link text", "CSV").get_attribute("href")).text
    assert {"Author", "Leaves", "Published", "Imprint"} & set(table.splitlines()[0].split(",")) == {"Author", "Leaves"}

    browser.get(f"{airflow.url}/openceres/sites/books/corrections")
    browser.find_element("xpath", "//tr[th='Published']//button").click()
    assert airflow.api.ended_runs("openceres_books", before[1] + 2)[-1]["state"] == "success"
    assert "Published" not in airflow.home.site_path("books").read_text()


def test_a_held_run_is_previewed_and_accepted_once(airflow, browser):
    browser.get(f"{airflow.url}/openceres/sites/held")
    assert find(browser, "main").text.count("Only 12 of the 50 pages") == 1
    assert "60 facts that would be added" in find(browser, "#added").text
    form = browser.execute_script("return Object.fromEntries(new FormData(document.querySelector('#verdict form')))")
    press(browser, "Accept")
    assert airflow.api.post("/openceres/sites/held/accept", data=form).status_code == 303
    assert airflow.api.post("/openceres/sites/held/accept", data=form | {"run": "another"}).status_code == 409
    assert [run["state"] for run in airflow.api.ended_runs("openceres_held", 2)] == ["failed", "success"]
    assert len(airflow.api.runs("openceres_held")) == len(actions(airflow, "held")) + 1 == 2
    assert library.current_facts(airflow.home, "held") == library.expected_facts(range(12))
    browser.get(f"{airflow.url}/openceres/")
    assert "Published" in find(browser, "[data-site=held]").text


def test_a_site_is_added_from_the_views_but_not_from_any_path(airflow, browser):
    for source, words in [
        ("/etc", "a path below inputs/"),
        ("inputs/../airflow", "inputs/"),
        ("http://127.0.0.1:9/", ""),
    ]:
        browser.get(f"{airflow.url}/openceres/")
        browser.find_element("xpath", "//button[.='Add a site']").click()
        for name, text in {"source": source, "name": "added", "schedule": "manual"}.items():
            find(browser, f"#add [name={name}]").send_keys(text)
        press(browser, "Add")
        assert words in find(browser, "main").text
        assert airflow.home.site_path("added").exists() == (not words)
        assert find(browser, "#add [name=source]").get_property("value") == (words and source)
    assert "Not run yet" in find(browser, "[data-site=added]").text
    again = {"token": find(browser, "[name=token]").get_property("value"), "source": source, "schedule": "nightly"}
    assert "The site added exists" in airflow.api.post("/openceres/sites", data=again).text


def test_the_login_leads_back_to_the_view_and_never_to_an_action(airflow):
    view = "/openceres/sites/books/pages?q=1"
    with Api(airflow.url) as anonymous:
        replies = (
            anonymous.get(view),
            anonymous.post("/openceres/sites/books/run", headers={"Referer": airflow.url + view}),
        )
    assert [urlencode({"next": f"/plugin/openceres{view}"}) in reply.text for reply in replies] == [True, True]


def test_an_action_needs_a_form_of_the_views_own(airflow):
    token = re.search(r'name="token" value="(\w+)"', airflow.api.get("/openceres/").text)[1]
    runs = airflow.api.runs("openceres_books")
    for given, site in [("", "same-origin"), ("0" * 64, "same-origin"), (token, "cross-site"), (token, "same-site")]:
        form, headers = {"token": given, "once": "1"}, {"Sec-Fetch-Site": site}
        assert airflow.api.post("/openceres/sites/books/run", data=form, headers=headers).status_code == 403
    assert airflow.api.runs("openceres_books") == runs


def test_after_a_lost_session_a_viewer_logs_in_outside_the_frame_and_can_change_nothing(airflow, browser):
    open_view(browser, f"{airflow.url}/plugin/openceres/openceres/sites/books/pages")
    browser.delete_all_cookies()
    browser.execute_script("localStorage.clear()")
    follow(browser, "Predicates")
    browser.find_element("link text", "Log in").click()
    browser.switch_to.default_content()
    log_in(browser, airflow, "guest")
    assert "/plugin/openceres/openceres/sites/books/predicates" in browser.current_url
    for route in (
        "",
        "sites/books",
        "sites/books/predicates",
        "sites/books/page?page=1.html",
        "sites/books/corrections",
        "sites/books/review",
    ):
        browser.get(f"{airflow.url}/openceres/{route}")
        assert "books" in find(browser, "main").text
        assert (
            browser.find_elements("css selector", "form[method=post], [href*='/point?'], [href*='/predicate?']") == []
        )
    before = airflow.home.site_path("books").read_text(), airflow.api.runs("openceres_books")
    with Api(airflow.url) as guest:
        guest.log_in("guest", airflow.password_of("guest"))
        form = {"token": form_token_of(airflow, "guest"), "once": "1", "run": "x", "current": 1, "to": 1}
        form |= {"change": "drop", "label": "Price", "source": "http://127.0.0.1:9/"}
        changes = ("run", "accept", "rollback", "corrections", "review")
        for route in ("sites", *(f"sites/books/{action}" for action in changes)):
            reply = guest.post(f"/openceres/{route}", data=form)
            assert (reply.status_code, "may edit its DAG" in reply.text) == (403, True)
        assert guest.get("/openceres/sites/books/point?page=1.html").status_code == 403
    assert before == (airflow.home.site_path("books").read_text(), airflow.api.runs("openceres_books"))
