"""deploy/, as far as it can be checked without a Docker engine. tests/cluster runs its topology."""

import re
import subprocess
import tomllib

import pytest

from openceres.orchestration.airflow_home import AirflowHome
from openceres.site.home import Home
from tests.support.compose import DEPLOY, compose_config, copy_deploy


def test_no_password_has_a_default(tmp_path):
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        compose_config(copy_deploy(tmp_path, with_secrets=False))
    assert "run ./write-env" in refusal.value.stderr


def test_secrets_are_fresh_private_and_never_replaced(tmp_path):
    first, second = (copy_deploy(tmp_path / name) / ".env" for name in "ab")
    lines = first.read_text().splitlines()
    assert not set(lines) & set(second.read_text().splitlines())
    assert first.stat().st_mode & 0o077 == 0
    assert subprocess.run([first.with_name("write-env")], capture_output=True).returncode == 1
    assert first.read_text().splitlines() == lines


def test_the_compose_file_is_valid_and_publishes_only_the_ui_on_loopback(tmp_path):
    services = compose_config(copy_deploy(tmp_path))
    published = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", [])]
    assert published == [("api-server", "127.0.0.1")]


@pytest.mark.parametrize(
    ("chosen", "slots"), [({}, 4), ({"WORKERS": 3, "WORKER_CONCURRENCY": 4, "PARALLELISM": 12}, 12)]
)
def test_no_more_tasks_are_queued_than_the_workers_can_take(tmp_path, chosen, slots):
    services = compose_config(copy_deploy(tmp_path, **chosen))
    worker = services["worker"]
    assert worker["deploy"]["replicas"] * int(worker["environment"]["AIRFLOW__CELERY__WORKER_CONCURRENCY"]) == slots
    assert int(services["scheduler"]["environment"]["AIRFLOW__CORE__PARALLELISM"]) == slots


@pytest.mark.parametrize(("path", "expected"), [("", ""), ("/", ""), ("/tools/airflow/", "/tools/airflow")])
def test_tasks_reach_the_api_server_below_the_path_of_the_base_url(tmp_path, monkeypatch, path, expected):
    services = compose_config(copy_deploy(tmp_path, BASE_URL=f"https://company.example{path}"))
    for name, value in services["worker"]["environment"].items():
        monkeypatch.setenv(name, value)
    environment = AirflowHome(Home(tmp_path / "home")).environment()
    assert environment["AIRFLOW__CORE__EXECUTION_API_SERVER_URL"] == f"http://api-server:8080{expected}/execution/"
    assert "AIRFLOW__DATABASE__SQL_ALCHEMY_CONNECT_ARGS" not in environment


def test_the_image_installs_fab_at_a_pinned_version():
    extras = tomllib.loads((DEPLOY.parent / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    installed = re.search(r"source\[(.+?)]", (DEPLOY / "Dockerfile").read_text())[1].split(",")
    assert "apache-airflow[fab]" in [requirement for extra in installed for requirement in extras[extra]]
    assert "\napache-airflow-providers-fab==" in (DEPLOY.parent / "constraints.txt").read_text()


def test_the_image_is_built_from_files_that_exist():
    lines = (DEPLOY / "Dockerfile").read_text().splitlines()
    copied = [source for line in lines if line.startswith("COPY") for source in line.split()[1:-1]]
    assert len(copied) > 4
    assert [source for source in copied if not (DEPLOY.parent / source).exists()] == []
