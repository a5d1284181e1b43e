"""Follows docs/tutorial.md: runs each `sh` block, and expects the `text` block after it at the end of the output."""

import os
import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.airflow import Api
from tests.support.s3 import free_port
from tests.support.up import read_banner

ROOT = Path(__file__).parent.parent
_STEPS = re.compile(r"```sh\n(.*?)```(?:\s*```text\n(.*?)```)?", re.DOTALL)


def look_at_the_run_in_airflow(command, **where):
    command = [*shlex.split(command), "--port", str(free_port())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **where) as process:
        try:
            url, login, password = read_banner(process)
            with Api(url) as api:
                (run,) = api.log_in(login, password).ended_runs("openceres_shop")
                assert run["state"] == "success"
                return api.get("/openceres/sites/shop/predicates").raise_for_status().text
        finally:
            process.send_signal(signal.SIGINT)


@pytest.mark.airflow
def test_the_tutorial_gives_what_it_says(tmp_path):
    text = (ROOT / "docs" / "tutorial.md").read_text()
    for port in ("8701", "8702", "8703"):
        text = text.replace(port, str(free_port()))
    (serve, _), *steps, (up, _) = _STEPS.findall(text)
    environment = {name: value for name, value in os.environ.items() if name != "OPENCERES_HOME"} | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PYTHONPATH": os.pathsep.join([str(ROOT), os.environ.get("PYTHONPATH", "")]),
        **dict(re.findall(r"^export (\w+)=(.*)", text, re.MULTILINE)),
    }
    where = {"cwd": tmp_path, "env": environment, "text": True}
    with subprocess.Popen(shlex.split(serve), stdin=subprocess.PIPE, stdout=subprocess.PIPE, **where) as sites:
        try:
            assert "are up" in sites.stdout.readline()
            for commands, expected in steps:
                if "changes_since" in commands:
                    # The tutorial notes the time in whole seconds.
                    time.sleep(1)
                    print(file=sites.stdin, flush=True)
                    assert "tomorrow" in sites.stdout.readline()
                printed = subprocess.check_output(["sh", "-ec", commands], stdin=subprocess.DEVNULL, **where).split()
                assert printed[len(printed) - len(expected.split()) :] == expected.split(), commands
            assert "Warehouse" in look_at_the_run_in_airflow(up, **where)
        finally:
            sites.terminate()
