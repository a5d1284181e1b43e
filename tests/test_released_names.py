"""released_names.txt has the names that the user docs show. One goes only with its upgrade step in CHANGELOG.md."""

import subprocess
import sys
from pathlib import Path

import pytest

from openceres.orchestration.airflow_home import AirflowHome
from openceres.site.home import Home
from tests.support.airflow import write_site_file
from tests.support.catalogues import publish

pytestmark = pytest.mark.airflow

_TESTS = Path(__file__).parent


def test_every_released_command_flag_key_column_task_and_python_name_is_still_there(tmp_path):
    home = Home(tmp_path)
    publish(home, "books", {"0.html": ("Tides", {"Price": "$4"})})
    write_site_file(home, "books", "pages")
    airflow = AirflowHome(home)
    airflow.create()
    command = [sys.executable, "-m", "tests.support.interface"]
    present = subprocess.check_output(command, cwd=_TESTS.parent, env=airflow.environment(), text=True)
    assert set((_TESTS / "released_names.txt").read_text().splitlines()) - set(present.splitlines()) == set()
