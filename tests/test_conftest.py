"""The suite's own rules. The guard is tried by raising its audit events, so no test here opens a socket."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ELSEWHERE = ("192.0.2.1", 80)


@pytest.fixture
def run_suite(tmp_path):
    def run(source, *options, ci=""):
        (tmp_path / "test_inner.py").write_text(source)
        options = ["-p", "tests.conftest", "-c", os.devnull, "--rootdir", tmp_path, *options]
        return subprocess.run(
            [sys.executable, "-m", "pytest", *options, tmp_path],
            cwd=Path(__file__).parents[1],
            env=os.environ | {"CI": ci, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
            capture_output=True,
            text=True,
        )

    return run


@pytest.mark.parametrize(
    "source",
    ["import pytest\ndef test_a(): pytest.skip('needs a kiln')", "import pytest\npytest.importorskip('kiln')"],
    ids=["test", "module"],
)
def test_a_skip_is_explained_to_users_and_fails_in_ci(run_suite, source):
    assert "kiln" in run_suite(source).stdout.partition("not tested on this machine")[2]
    in_ci = run_suite(source, ci="true")
    assert in_ci.returncode in (1, 2)
    assert "Nothing may be skipped" in in_ci.stdout


def test_a_child_process_that_leaves_loopback_fails_its_test_even_if_nobody_looks(run_suite):
    child = f"import sys; sys.audit('socket.connect', None, {ELSEWHERE})"
    result = run_suite(f"import subprocess, sys\ndef test_a(): subprocess.run([sys.executable, '-c', {child!r}])")
    assert result.returncode == 1
    assert "a connection to 192.0.2.1" in result.stdout


def test_parallel_workers_each_have_their_own_log_of_refusals(run_suite, tmp_path):
    note = f"print(os.environ['OPENCERES_TEST_REFUSALS'], file=open({str(tmp_path / 'logs')!r}, 'a'))"
    run_suite(f"import os\ndef test_a(): {note}", "-p", "xdist.plugin", "-n", "2", "--dist", "each")
    assert len(set((tmp_path / "logs").read_text().splitlines())) == 2


def test_the_guard_lets_loopback_through_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCERES_TEST_REFUSALS", str(tmp_path / "log"))
    for address in [("127.0.0.1", 80), ("::1", 80, 0, 0), ("localhost", 80), "unix.sock"]:
        sys.audit("socket.connect", None, address)
    with pytest.raises(OSError, match="loopback"):
        sys.audit("socket.connect", None, ELSEWHERE)
    with pytest.raises(OSError, match="loopback"):
        sys.audit("socket.getaddrinfo", "example.org", 80)
    with pytest.raises(socket.gaierror):
        sys.audit("socket.getaddrinfo", "shop.test", 80)
    assert len((tmp_path / "log").read_text().splitlines()) == 2
