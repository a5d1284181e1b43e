"""Fixtures: an empty home, and one with a published site."""

import shutil

import pytest

from openceres.pipeline.gates.checks import load_validator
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
