"""Rights on single DAGs, with FAB as the auth manager of a real API server."""

import os
import re
import subprocess
import sys
from contextlib import suppress

import httpx
import pytest

from openceres.orchestration.airflow_home import AirflowHome
from tests.support import library
from tests.support.airflow import IN_AIRFLOW, OPENCERES, Api, wait_for, write_site_file
from tests.support.s3 import free_port

pytestmark = pytest.mark.cluster

_FAB = "airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager"


def is_up(api):
    with suppress(httpx.TransportError):
        return api.get("/api/v2/monitor/health").is_success


def test_a_right_to_one_dag_opens_that_site_and_no_other(home, folder, monkeypatch):
    for site in ("edited", "read", "run", "hidden"):
        write_site_file(home, site, folder, method="colon", render=False)
        library.run(home, folder, site, method="colon")
    monkeypatch.setenv("AIRFLOW__CORE__AUTH_MANAGER", _FAB)
    airflow, port = AirflowHome(home), str(free_port())
    airflow.create()
    airflow.prepare_database()
    rights = ["can_read:DAG:openceres_edited", "can_edit:DAG:openceres_edited", "can_read:DAG:openceres_read"]
    rights += ["can_read:DAG:openceres_run", "can_edit:DAG:openceres_run", "can_create:DAG Run:openceres_run"]
    subprocess.run(
        [sys.executable, IN_AIRFLOW / "add_fab_user.py", "ada", *rights], env=airflow.environment(), check=True
    )
    command = [*OPENCERES, "airflow", "api-server", "--host", "127.0.0.1", "--port", port, "--home", home.root]
    with subprocess.Popen(command, env=os.environ) as server, Api(f"http://127.0.0.1:{port}") as api:
        try:
            wait_for(lambda: server.poll() is not None or is_up(api), "the API server")
            api.log_in("ada", "ada")
            sites = api.get("/openceres/").text
            assert re.findall(r'data-site="(\w+)"', sites) == ["edited", "read", "run"] and "Add a site" not in sites
            assert 'method="post"' not in api.get("/openceres/sites/read").raise_for_status().text
            token = re.search(r'name="token" value="(\w+)"', api.get("/openceres/sites/run").text)[1]
            form = {"token": token, "once": "1", "change": "drop", "label": "Price", "source": "http://127.0.0.1:9/"}
            for site, status in [("run", 303), ("edited", 409), ("read", 403), ("hidden", 403)]:
                assert api.post(f"/openceres/sites/{site}/corrections", data=form).status_code == status
                for action in ("run", "accept"):
                    reply = api.post(f"/openceres/sites/{site}/{action}", data=form | {"run": "none"})
                    assert (reply.status_code == 403) == (site != "run")
                assert ("Price" in home.site_path(site).read_text()) == (site in ("edited", "run"))
            assert "Run now" in api.get("/openceres/sites/run").text
            assert "Run now" not in api.get("/openceres/sites/edited").text
            assert api.post("/openceres/sites", data=form).status_code == 403
            assert re.search(r"ada.*Dropped", api.get("/openceres/sites/edited/corrections").text)
        finally:
            server.terminate()
