"""`openceres up` with a few sites, and the way into its views."""

import email.policy
import hmac
import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

import psutil
from aiosmtpd.controller import Controller

from openceres.orchestration.airflow_home import AirflowHome
from openceres.site.home import Home
from tests.support import library
from tests.support.airflow import OPENCERES, Api, with_stand_ins, write_site_file
from tests.support.chromium import find
from tests.support.crawling import wait_until_ended
from tests.support.hostile import hostile_page
from tests.support.s3 import free_port
from tests.support.web import WebServer

_USERS_DAG = """
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Asset

with DAG("downstream", schedule=[Asset("openceres://sites/books")], is_paused_upon_creation=False):
    EmptyOperator(task_id="use_the_facts")

with DAG("paused", schedule="@daily", start_date=datetime(2020, 1, 1)):
    EmptyOperator(task_id="never_runs")
"""


class Mailbox:
    """An SMTP server on loopback."""

    def __init__(self):
        self.port, self.mails = free_port(), []

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    @contextmanager
    def serving(self):
        controller = Controller(self, hostname="127.0.0.1", port=self.port, server_hostname="localhost")
        controller.start()
        try:
            yield
        finally:
            controller.stop()


@dataclass
class Airflow:
    home: Home
    url: str
    process: subprocess.Popen
    api: Api
    beacon: WebServer
    mails: list

    def password_of(self, user):
        return json.loads(next(self.home.airflow_dir.glob("*passwords*")).read_text())[user]


@contextmanager
def running_airflow(folder):
    """`books` is new, a gate holds `held` back, `typo` has a broken file, `locked` lacks its connection, and
    `trap` was published before and has no file.

    Their first runs have ended when this yields. Afterwards it checks that Ctrl-C stops everything.
    """
    home, mailbox = Home(folder / "home"), Mailbox()
    books = library.write_pages(folder / "books", range(12))
    write_site_file(home, "books", books)
    mail = {"to": "ada@stacks.test", "from_email": "openceres@stacks.test", "subject": "{{ dag.dag_id }} failed"}
    notify = [
        {"notifier": "no.such.Notifier"},
        {
            "notifier": "airflow.providers.smtp.notifications.smtp.SmtpNotifier",
            "options": mail | {"html_content": "{{ exception }}"},
        },
    ]
    write_site_file(home, "held", books, gates={"min_pages": 50}, notify=notify, method="colon", render=False)
    write_site_file(home, "locked", "http://127.0.0.1:9/", crawl={"headers": {"X-Token": {"connection": "absent"}}})
    write_site_file(home, "typo", books, shedule="nightly")
    home.tables_dir.mkdir()
    (home.tables_dir / "prices.yaml").write_text("columns: {name: text, author: text, price: money}")
    (home.airflow_dir / "dags").mkdir(parents=True)
    (home.airflow_dir / "dags" / "downstream.py").write_text(_USERS_DAG)
    environment = with_stand_ins(os.environ) | {
        "AIRFLOW__CORE__AUTH_MANAGER": "stand_ins.GuestAuthManager",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": "admin:admin,guest:viewer",
        "AIRFLOW_CONN_SMTP_DEFAULT": f"smtp://127.0.0.1:{mailbox.port}?disable_ssl=true&disable_tls=true",
        "AIRFLOW__CORE__PARALLELISM": "2",
        "AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "0.3",
    }
    command = [*OPENCERES, "up", "--home", home.root, "--port", str(free_port())]
    with (
        mailbox.serving(),
        WebServer() as beacon,
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process,
    ):
        try:
            trap = library.write_pages(folder / "trap", range(20, 80))
            (trap / "0.html").write_text(hostile_page(0, beacon.url("")))
            library.run(home, trap, "trap", method="colon")
            url, login, password = read_banner(process)
            with Api(url) as api:
                api.log_in(login, password)
                for dag_id in ("openceres_books", "openceres_held", "openceres_typo", "openceres_locked", "downstream"):
                    api.ended_runs(dag_id)
                yield Airflow(home, url, process, api, beacon, mailbox.mails)
            family = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(signal.SIGINT)
            assert process.wait(120) == 0
            assert wait_until_ended(family) == []
        finally:
            process.terminate()


def read_banner(process):
    """The URL, login and password that `openceres up` prints when it is ready."""
    banner = ""
    for line in process.stdout:
        banner += line
        if "Ctrl-C" in line:
            break
    return re.search(r"URL: +(\S+)\s+Login: +(\S+)\s+Password: +(\S+)", banner).groups()


def log_in(browser, airflow, user="admin"):
    """On the login page, which the browser shows already."""
    find(browser, "[name=username]").send_keys(user)
    find(browser, "[name=password]").send_keys(airflow.password_of(user) + "\n")
    find(browser, "a[href$='/plugin/openceres']")


def form_token_of(airflow, user):
    """The views show none to a viewer, who could still have one from a site that they may edit."""
    key = AirflowHome(airflow.home).setting("api", "secret_key")
    return hmac.new(key.encode(), f"openceres form of {user}".encode(), "sha256").hexdigest()


def open_view(browser, url):
    """Goes to one of Airflow's own pages, and into the plugin's frame on it."""
    browser.switch_to.default_content()
    browser.get(url)
    browser.switch_to.frame(find(browser, "iframe[title=OpenCeres]"))
    find(browser, "main h1")
