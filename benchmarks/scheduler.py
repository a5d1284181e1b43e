"""Measures the CPU that a small site's first run and its unchanged night take under `openceres up`."""

import argparse
import re
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil

from demo.sites import reelhouse, write_site

_RUNS = "/api/v2/dags/openceres_films/dagRuns"
_IDLE_SECONDS = 30


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scheduler", description=__doc__)
    default = [sys.executable, "-m", "openceres"]
    parser.add_argument("--command", type=shlex.split, default=default, help="another release's `openceres`")
    command = parser.parse_args().command
    with tempfile.TemporaryDirectory(prefix="openceres-benchmark-") as folder:
        home, pages = Path(folder, "home"), write_site(reelhouse(), Path(folder, "films"))
        (home / "sites").mkdir(parents=True)
        (home / "sites" / "films.yaml").write_text(f"source: {pages}\nschedule: manual\n")
        with _airflow(command, home) as (process, api):
            while api.get(_RUNS).is_error:
                time.sleep(1)
            before = _cpu_seconds(process)
            time.sleep(_IDLE_SECONDS)
            idle_load = (_cpu_seconds(process) - before) / _IDLE_SECONDS
            print("| Run | Wall time | CPU | Beyond Airflow's idle load |\n|---|---|---|---|")
            for name in ("First", "Unchanged"):
                started, before = time.perf_counter(), _cpu_seconds(process)
                _run_the_dag(api)
                seconds, cpu = time.perf_counter() - started, _cpu_seconds(process) - before
                print(f"| {name} | {seconds:.0f} s | {cpu:.0f} s | {cpu - idle_load * seconds:.0f} s |", flush=True)


@contextmanager
def _airflow(command: list[str], home: Path) -> Iterator[tuple[psutil.Process, httpx.Client]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    up = [*command, "up", "--home", str(home), "--port", str(port)]
    with (
        subprocess.Popen(up, stdout=subprocess.PIPE, text=True) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as api,
    ):
        try:
            passwords = (found[1] for line in process.stdout or () if (found := re.search(r"Password: +(\S+)", line)))
            login = api.post("/auth/token", json={"username": "admin", "password": next(passwords)})
            api.headers["Authorization"] = f"Bearer {login.raise_for_status().json()['access_token']}"
            yield psutil.Process(process.pid), api
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()


def _run_the_dag(api: httpx.Client) -> None:
    run_id = api.post(_RUNS, json={"logical_date": None}).raise_for_status().json()["dag_run_id"]
    while (state := api.get(f"{_RUNS}/{run_id}").raise_for_status().json()["state"]) in ("queued", "running"):
        time.sleep(1)
    if state != "success":
        sys.exit(f"The run ended as {state}, so its time would mean nothing.")


def _cpu_seconds(root: psutil.Process) -> float:
    """Of every process below `up`. One that has ended counts among its parent's children."""
    total = 0.0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            used = process.cpu_times()
            total += used.user + used.system + used.children_user + used.children_system
    return total


if __name__ == "__main__":
    main()
