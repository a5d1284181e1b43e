"""Rules for the whole suite: it stays on loopback, ignores the user's own home, and skips nothing in CI."""

import os
import runpy
import signal
import tempfile
from pathlib import Path

import pytest

from openceres.page.browser import NoBrowserError, find_browser

pytest_plugins = ["tests.support.homes"]

_OFFLINE = Path(__file__).parent / "support" / "offline"
_REFUSALS = "OPENCERES_TEST_REFUSALS"


def pytest_configure(config):
    """Runs in each parallel worker too, so a refusal fails no other worker's test."""
    folder = tempfile.TemporaryDirectory(prefix="openceres-tests-")
    environment = pytest.MonkeyPatch()
    config.add_cleanup(folder.cleanup)
    config.add_cleanup(environment.undo)
    environment.delenv("OPENCERES_HOME", raising=False)
    environment.delenv("OPENCERES_STORE", raising=False)
    environment.setenv(_REFUSALS, str(Path(folder.name, "refusals")))
    environment.setenv("PYTHONPATH", str(_OFFLINE), prepend=os.pathsep)
    environment.setenv("OMP_NUM_THREADS", "1")
    runpy.run_path(str(_OFFLINE / "sitecustomize.py"))
    # A shell's background job ignores Ctrl-C, and the processes that tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """A worker takes a file at a time. The longest go first, so that the workers end together."""
    longest = {item.path for item in items if item.get_closest_marker("airflow")}
    items.sort(key=lambda item: item.path not in longest)


def pytest_runtest_setup(item):
    if item.get_closest_marker("chromium"):
        try:
            find_browser()
        except NoBrowserError:
            pytest.skip("Chromium and chromedriver are not installed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    with pytest.MonkeyPatch.context() as environment:
        if item.get_closest_marker("downloads"):
            environment.setenv(_REFUSALS, "")
        return (yield)


@pytest.fixture(autouse=True)
def _stays_on_loopback():
    log = Path(os.environ[_REFUSALS])
    yield
    if log.is_file():
        refusals = log.read_text()
        log.unlink()
        pytest.fail(f"Tests stay on loopback unless marked `downloads`. Refused:\n{refusals}", pytrace=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_a_skip_in_ci((yield))


def _fail_a_skip_in_ci(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI", "").lower() in ("true", "1"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped when CI is set. {report.longrepr[-1]}"
    return report


def pytest_terminal_summary(terminalreporter):
    if skipped := terminalreporter.stats.get("skipped"):
        terminalreporter.section("not tested on this machine")
        for reason in sorted({report.longrepr[-1].removeprefix("Skipped: ") for report in skipped}):
            terminalreporter.line(f"- {reason}")
        terminalreporter.line("docs/development.md says how to install what these tests need.")


def pytest_make_parametrize_id(val, argname):
    """Compressed bytes hold the time, and parallel workers must all give a test the same id."""
    return argname if isinstance(val, bytes) else None
