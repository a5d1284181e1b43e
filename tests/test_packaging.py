"""The wheel, unpacked ahead of the checkout on the path and run from another folder."""

import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import distributions
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

from demo.sites import reelhouse, write_site

CHECKOUT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(CHECKOUT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site-packages")
    return folder / "site-packages"


def files_in(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in paths if not any(part.startswith((".", "__pycache__")) for part in path.parts)}


def test_the_wheel_holds_the_package_and_the_folders_beside_it(unpacked):
    beside = {Path("_shipped", name, path) for name in ("dags", "plugins", "sql") for path in files_in(CHECKOUT / name)}
    assert files_in(unpacked / "openceres") == files_in(CHECKOUT / "openceres") | beside


@pytest.mark.airflow
def test_the_wheel_runs_a_site_and_its_dag(unpacked, tmp_path):
    (script,) = next(distributions(path=[str(unpacked)])).entry_points.select(group="console_scripts")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(unpacked), os.environ["PYTHONPATH"]])}

    def openceres(*arguments):
        command = [sys.executable, "-c", f"from {script.module} import {script.attr}; {script.attr}()", *arguments]
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=600)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def runtimes():
        openceres("export", "--out", "facts.jsonl")
        facts = map(json.loads, (tmp_path / "facts.jsonl").read_text().splitlines())
        return {fact["subject"]: fact["object"] for fact in facts if fact["predicate"] == "Running time"}

    page = write_site(reelhouse(), tmp_path / "site") / "films" / "low-water.html"
    openceres("run", "site/films", "--site", "films")
    assert runtimes()["Low Water"] == "112 min"

    page.write_text(page.read_text().replace("112 min", "113 min"))
    log = openceres("airflow", "dags", "test", "openceres_films")
    assert runtimes()["Low Water"] == "113 min"
    assert str(unpacked / "openceres" / "_shipped" / "dags") in log


@pytest.mark.parametrize(
    ("name", "release"),
    [
        ("filelock", "3.13.4"),  # Its locks take no `blocking`.
        ("minio", "7.2.0"),  # It asks EC2 for a role's keys without a token.
        ("minio", "7.2.19"),  # It takes keyword arguments only.
        ("python-calamine", "0.5.0"),  # It leaves a workbook's escapes in the text.
    ],
)
def test_a_release_that_is_known_to_fail_cannot_be_installed(name, release):
    needed = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    [requirement] = [found for found in map(Requirement, needed) if found.name == name]
    assert release not in requirement.specifier


def test_a_plain_install_takes_the_airflow_that_is_tested():
    needed = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    [airflow] = [found for found in map(Requirement, needed) if found.name == "apache-airflow"]
    major, minor = re.search(
        r"^apache-airflow==(\d+)\.(\d+)", (CHECKOUT / "constraints.txt").read_text(), re.M
    ).groups()
    assert f"{major}.{minor}.99" in airflow.specifier and f"{major}.{int(minor) + 1}.0" not in airflow.specifier
