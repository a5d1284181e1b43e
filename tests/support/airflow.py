"""Talking to a running Airflow."""

import os
import sys
import time
from pathlib import Path

import httpx

from openceres.site.yaml_text import as_yaml

IN_AIRFLOW = Path(__file__).parent / "in_airflow"
OPENCERES = [sys.executable, "-m", "openceres"]


def with_stand_ins(environment):
    return {**environment, "PYTHONPATH": os.pathsep.join([str(IN_AIRFLOW), environment.get("PYTHONPATH", "")])}


def write_site_file(home, name, source, **settings):
    home.sites_dir.mkdir(parents=True, exist_ok=True)
    home.site_path(name).write_text(as_yaml({"source": str(source), **settings}))


def wait_for(condition, what, seconds=900):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what}"
        time.sleep(0.5)
    return result


class Api(httpx.Client):
    """Anonymous until `log_in`."""

    def __init__(self, url):
        super().__init__(base_url=url, timeout=120, trust_env=False)

    def log_in(self, username, password):
        reply = self.post("/auth/token", json={"username": username, "password": password}).raise_for_status()
        self.headers["Authorization"] = f"Bearer {reply.json()['access_token']}"
        return self

    def read(self, path, **parameters):
        return self.get(f"/api/v2/{path}", params=parameters).raise_for_status().json()

    def create(self, path, **body):
        return self.post(f"/api/v2/{path}", json=body).raise_for_status().json()

    def runs(self, dag_id):
        reply = self.get(f"/api/v2/dags/{dag_id}/dagRuns")
        return [] if reply.status_code == 404 else reply.raise_for_status().json()["dag_runs"]

    def ended_runs(self, dag_id, count=1):
        def ended():
            runs = [run for run in self.runs(dag_id) if run["state"] in ("success", "failed")]
            return runs if len(runs) >= count else None

        return wait_for(ended, f"{count} runs of {dag_id} to end")

    def tasks(self, run):
        found = self.read(f"dags/{run['dag_id']}/dagRuns/{run['dag_run_id']}/taskInstances")["task_instances"]
        return {task["task_id"]: task for task in found}
