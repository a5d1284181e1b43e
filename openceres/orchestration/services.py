"""Runs Airflow on one machine. `airflow standalone` would not do: its log servers listen on every interface."""

import json
import socket
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from filelock import FileLock, Timeout

from openceres._processes import Child
from openceres.errors import InputError, OpenCeresError
from openceres.orchestration.airflow_home import AirflowHome, ending_of

_HOST = "127.0.0.1"
_STARTUP_SECONDS = 600
_PATIENCE_SECONDS = 10
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Services:
    def __init__(self, home: AirflowHome, port: int) -> None:
        self._home = home
        self._port = port
        self._local_url = f"http://{_HOST}:{port}"
        self.url = (home.setting("api", "base_url") or self._local_url).rstrip("/")
        self._processes: dict[str, Child] = {}

    @contextmanager
    def running(self) -> Iterator[None]:
        """Yields once Airflow is healthy. The components stop in reverse, so that tasks can report to the last."""
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(self._home.folder / "up.lock", blocking=False))
            except Timeout:
                raise InputError(f"Airflow is already up for {self._home.home.root}. Stop it first.") from None
            self._require_free_port()
            self._home.prepare_database()
            self._start(stack, "api-server", "--host", _HOST, "--port", str(self._port))
            self._start(stack, "dag-processor")
            # A task that starts before the API server answers would fail.
            self._await_health("metadatabase", "dag_processor")
            self._start(stack, "scheduler", "--skip-serve-logs")
            self._await_health("scheduler")
            # No task of a site needs it, but users' own DAGs may, and Airflow's home page is red without it.
            self._start(stack, "triggerer", "--skip-serve-logs")
            yield

    def watch(self) -> None:
        """Returns never: raises when a component ends."""
        while True:
            self._require_alive()
            time.sleep(1)

    def _start(self, stack: ExitStack, component: str, *arguments: str) -> None:
        environment = self._home.environment(self._local_url) | {
            "AIRFLOW__API__BASE_URL": self.url,
            "AIRFLOW__SCHEDULER__SCHEDULER_HEALTH_CHECK_SERVER_HOST": _HOST,
            "NO_COLOR": "1",
        }
        command = self._home.command(component, *arguments)
        with (self._home.logs / f"{component}.log").open("wb") as log:
            child = Child(command, patience=_PATIENCE_SECONDS, env=environment, stdout=log, stderr=log)
        self._processes[component] = stack.enter_context(child)

    def _require_free_port(self) -> None:
        try:
            socket.create_server((_HOST, self._port)).close()
        except OSError as error:
            raise InputError(f"Port {self._port} is taken or not allowed. Choose another with --port.") from error

    def _require_alive(self) -> None:
        for component, process in self._processes.items():
            if process.poll() is not None:
                raise OpenCeresError(
                    f"Airflow's {component} stopped. {ending_of(self._home.logs / f'{component}.log')}"
                )

    def _await_health(self, *parts: str) -> None:
        deadline = time.monotonic() + _STARTUP_SECONDS
        while not self._healthy(parts):
            self._require_alive()
            if time.monotonic() > deadline:
                raise OpenCeresError(f"Airflow did not become healthy. Its logs are in {self._home.logs}.")
            time.sleep(0.5)

    def _healthy(self, parts: tuple[str, ...]) -> bool:
        try:
            with _DIRECT.open(f"{self._local_url}/api/v2/monitor/health", timeout=10) as response:
                health = json.load(response)
        except (OSError, ValueError):
            return False
        return all(health[part]["status"] == "healthy" for part in parts)
