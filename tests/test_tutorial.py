"""Follows docs/tutorial.md: runs each `sh` block, and expects the `text` block after it at the end of the output."""

import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.airflow import Api
from tests.support.s3 import free_port
from tests.support.up import read_banner

ROOT = Path(__file__).parent.parent
_STEPS = re.compile(r"```sh\n(.*?)```(?:\s*```text\n(.*?)```)?", re.DOTALL)


def look_at_the_run_in_airflow(command, **where):
    command = [*shlex.split(command), "--port", str(free_port())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **where) as process:
        try:
            url, login, password = read_banner(process)
            with Api(url) as api:
                (run,) = api.log_in(login, password).ended_runs("openceres_shop")
                assert run["state"] == "success"
                return api.get("/openceres/sites/shop").raise_for_status().text
        finally:
            process.send_signal(signal.SIGINT)


@pytest.mark.airflow
def test_the_tutorial_gives_what_it_says(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "OPENCERES_HOME"} | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PYTHONPATH": os.pathsep.join([str(ROOT), os.environ.get("PYTHONPATH", "")]),
    }
    where = {"cwd": tmp_path, "env": environment}
    view = ""
    for commands, expected in _STEPS.findall((ROOT / "docs" / "tutorial.md").read_text()):
        if commands == "openceres up\n":
            view = look_at_the_run_in_airflow(commands, **where)
            continue
        printed = subprocess.check_output(["sh", "-ec", commands], stdin=subprocess.DEVNULL, text=True, **where).split()
        assert printed[len(printed) - len(expected.split()) :] == expected.split(), commands
    assert all(price in view for price in ("$79.00", "$69.00", "$29.00", "$19.00"))
