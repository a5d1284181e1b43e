"""deploy/compose.yaml with processes for containers: the same commands and settings, on loopback ports.

Every Airflow component has its own home and working folder, so they share only PostgreSQL, Redis and MinIO.
"""

import os
import shutil
from contextlib import ExitStack, suppress

import httpx
import psutil
import pytest

from openceres._processes import Child
from openceres.site.home import Home
from tests.support.airflow import OPENCERES, Api, wait_for, write_site_file
from tests.support.compose import compose_config, copy_deploy
from tests.support.postgres import postgres_server
from tests.support.s3 import MinioServer, free_port

WORKERS = ("worker-1", "worker-2")
_COMPONENTS = ("migrate", "api-server", "dag-processor", "scheduler", *WORKERS)
_FAB = "airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager"
# By default a lost worker is noticed after five minutes, and a new site file after half a minute.
_HASTE = {
    "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "90",
    "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "15",
}


class Cluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        if missing := [name for name in ("initdb", "redis-server") if not shutil.which(name)]:
            pytest.skip(f"the cluster: {' and '.join(missing)} must be on PATH")
        self._folder = folder
        self._ports = {name: free_port() for name in ("postgres:5432", "redis:6379", "api-server:8080")}
        self._processes = {}
        self.url = f"http://127.0.0.1:{self._ports['api-server:8080']}/tools/airflow"
        self._services = compose_config(copy_deploy(folder, BASE_URL=self.url))
        self.minio = MinioServer(folder / "minio")
        self.store = self.minio.environment | {"OPENCERES_STORE": self._settings("worker")["OPENCERES_STORE"]}

    def start_servers(self):
        self.enter_context(self.minio)
        login = map(self._settings("postgres").get, ("POSTGRES_USER", "POSTGRES_PASSWORD"))
        self.enter_context(postgres_server(self._ports["postgres:5432"], *login, self._log("postgres")))
        redis = ["--port", str(self._ports["redis:6379"]), "--bind", "127.0.0.1", "--dir", str(self._folder)]
        self._spawn("redis", [*self._services["redis"]["command"], *redis], os.environ)

    def start_airflow(self):
        assert self.start("migrate").wait() == 0, self._log("migrate").read_text()
        self.start("api-server")
        self.start("dag-processor")
        self.api = self.enter_context(Api(self.url))
        self._await_answer("api-server", self.api)
        self.api.log_in("admin", self._settings("api-server")["OPENCERES_ADMIN_PASSWORD"])
        for name in (*WORKERS, "scheduler"):
            self.start(name)

    def start(self, name):
        service = "worker" if name in WORKERS else name
        on_loopback = {"0.0.0.0": "127.0.0.1", "8080": str(self._ports["api-server:8080"])}
        command = [on_loopback.get(word, word) for word in self._services[service]["command"]]
        command += ["--celery-hostname", f"{name}@localhost"] if name in WORKERS else []
        return self._spawn(name, [*OPENCERES, *command], self._environment(service, name))

    def start_api_server_with_fab(self, users):
        """Beside the first, on the same database, and set up as docs/deploy.md says. `users` are roles by name."""
        port = str(free_port())
        environment = self._environment("api-server", "with-fab") | {"AIRFLOW__CORE__AUTH_MANAGER": _FAB}
        commands = [["db", "migrate"]]
        for name, role in users.items():
            person = ["--firstname", name, "--lastname", name, "--email", f"{name}@company.example"]
            commands.append(["users", "create", "--role", role, "--username", name, "--password", name, *person])
        for command in commands:
            process = self._spawn("with-fab", [*OPENCERES, "airflow", *command], environment)
            assert process.wait() == 0, self._log("with-fab").read_text()
        self._spawn(
            "with-fab", [*OPENCERES, "airflow", "api-server", "--host", "127.0.0.1", "--port", port], environment
        )
        api = self.enter_context(Api(f"http://127.0.0.1:{port}/tools/airflow"))
        self._await_answer("with-fab", api)
        return api

    def home(self, name):
        return Home(self._folder / name)

    def add_site(self, name, source, **settings):
        """The DAG processor learns of it last, as it would from a shared mount."""
        for component in sorted(_COMPONENTS, key=lambda component: component == "dag-processor"):
            write_site_file(self.home(component), name, source, **settings)

    def worker_connected_to(self, port):
        pids = {link.pid for link in psutil.net_connections() if link.raddr and link.raddr.port == port}
        return next((name for name in WORKERS if pids & {process.pid for process in self._family(name)}), None)

    def kill(self, name):
        """As when its machine loses power."""
        for process in self._family(name):
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def _family(self, name):
        parent = psutil.Process(self._processes[name].pid)
        return [parent, *parent.children(recursive=True)]

    def _settings(self, service):
        settings = self._services[service]["environment"]
        for address, port in self._ports.items():
            settings = {name: value.replace(address, f"127.0.0.1:{port}") for name, value in settings.items()}
        return settings

    def _environment(self, service, name):
        return (
            os.environ | self._settings(service) | self.store | {"OPENCERES_HOME": str(self.home(name).root)} | _HASTE
        )

    def _spawn(self, name, command, environment):
        (folder := self.home(name).root).mkdir(exist_ok=True)
        with self._log(name).open("ab") as log:
            process = self._processes[name] = Child(
                command, patience=20, cwd=folder, env=environment, stdout=log, stderr=log
            )
        return self.enter_context(process)

    def _log(self, name):
        return self._folder / f"{name}.log"

    def _await_answer(self, name, api):
        def answers():
            assert self._processes[name].poll() is None, self._log(name).read_text()
            with suppress(httpx.TransportError):
                return api.get("/api/v2/monitor/health").is_success

        wait_for(answers, name)
