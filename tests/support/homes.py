"""Fixtures: an empty home, one with a published site, and the command line."""

import logging
import shutil
import signal
import sys

import pytest

from openceres.cli.main import main
from openceres.pipeline.gates.loading import load_validator
from openceres.site.home import Home
from tests.support import library


@pytest.fixture(scope="session")
def _gates_in_this_process():
    """Otherwise every run would import Great Expectations again in a process of its own."""
    load_validator()


@pytest.fixture
def home(tmp_path, _gates_in_this_process):
    return Home.locate(tmp_path / "home")


@pytest.fixture
def folder(tmp_path):
    return library.write_pages(tmp_path / "pages", range(8))


@pytest.fixture(scope="session")
def _first_run(tmp_path_factory, _gates_in_this_process):
    root = tmp_path_factory.mktemp("first-run")
    record = library.run(Home.locate(root / "home"), library.write_pages(root / "pages", range(8)))
    return root / "home", record


@pytest.fixture
def first_run(_first_run, home):
    """`home` as it is after the site `books` was published from the pages in `folder`. Gives that run's record."""
    shutil.copytree(_first_run[0], home.root)
    return _first_run[1].model_copy(deep=True)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Calls the command in this process, in an empty folder, and gives its status, output and messages."""
    load_validator()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.getLogger("openceres"), "handlers", [])
    on_terminate = signal.getsignal(signal.SIGTERM)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["openceres", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    yield call
    signal.signal(signal.SIGTERM, on_terminate)
