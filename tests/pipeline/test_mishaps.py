"""Kills, a full disk, and files from a newer version: none of them loses what was published."""

import json
import subprocess
import sys

import duckdb
import pytest
from filelock import FileLock

from openceres.errors import InputError, OpenCeresError
from openceres.kb.reading import open_kb
from openceres.pipeline import steps
from openceres.site.file import add_site, make_site
from openceres.site.home import Home
from openceres.store.runs import STAGES, fail_run, read_run
from openceres.store.versions import current_version
from tests.support import library

pytestmark = pytest.mark.slow

STAGE_IN_A_PROCESS = """
import os, resource, sys
from openceres.errors import OpenCeresError
from openceres.kb import reading
from openceres.pipeline import steps
from openceres.site.home import Home
from openceres.store.local import LocalStore

def kill(*arguments, **keywords):
    os.kill(os.getpid(), 9)

{mishap}
try:
    steps.run_stage(Home.locate(sys.argv[1]), "books", "unlucky", sys.argv[2])
except OpenCeresError as error:
    sys.exit(str(error))
"""


def run_with(mishap, home, stage):
    command = [sys.executable, "-c", STAGE_IN_A_PROCESS.format(mishap=mishap), home.root, stage]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def facts_in_the_file(home):
    with duckdb.connect(home.kb_path, read_only=True) as db:
        return set(db.execute("SELECT subject, predicate, object FROM current_triples").fetchall())


@pytest.fixture
def redesigned(home, folder, first_run):
    """The next run has work in every stage, and changes the facts."""
    add_site(home, make_site("books", {"source": str(folder), "render": False}))
    library.write_pages(folder, range(9), redesigned=True)
    return folder


def test_a_kill_in_any_stage_leaves_the_kb_whole_and_the_next_run_unharmed(home, redesigned):
    for stage in STAGES:
        mishaps = ["LocalStore.move_in = kill"]
        if stage == "publish":
            mishaps += ["LocalStore.create = kill", "reading.replace_site = kill"]
        for mishap in mishaps:
            assert run_with(mishap, home, stage).returncode == -9
            assert facts_in_the_file(home) == library.expected_facts(range(8))
        if stage != "publish":
            steps.run_stage(home, "books", "unlucky", stage)
    fail_run(home.store, "books", "unlucky", "its worker died")
    assert read_run(home.store, "books", "unlucky").status == "failed"
    library.run(home, redesigned)
    assert facts_in_the_file(home) == library.expected_facts(range(9))
    assert library.rows(home, "FROM triples WHERE retired_at IS NOT NULL") == []


def test_a_disk_that_takes_no_more_gives_a_clear_message(home, redesigned):
    done = run_with("resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))", home, "crawl")
    assert "There is no room to write" in done.stderr
    assert facts_in_the_file(home) == library.expected_facts(range(8))


def test_publishing_takes_more_memory_when_a_little_is_not_enough(home, folder, first_run, monkeypatch):
    monkeypatch.setattr("openceres.pipeline.stages.publish.LITTLE_MEMORY", "1MB")
    assert library.run(home, folder).status == "unchanged"


def test_a_reader_neither_blocks_publishing_nor_sees_it(home, redesigned):
    with open_kb(home) as reader:
        library.run(home, redesigned)
        assert reader.execute("SELECT count(*) FROM current_triples").fetchall() == [(40,)]
        assert len(library.current_facts(home)) == 45


def test_an_analysts_read_write_session_does_not_stop_a_run(home, redesigned):
    session = "import duckdb, sys; db = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    command = [sys.executable, "-c", session, home.kb_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as analyst:
        analyst.stdout.readline()
        assert len(library.current_facts(home)) == 40
        library.run(home, redesigned)
    assert facts_in_the_file(home) == library.expected_facts(range(9))


def test_a_reader_does_not_wait_for_the_writer(home, redesigned):
    old = home.kb_path.read_bytes()
    library.run(home, redesigned)
    home.kb_path.write_bytes(old)
    with FileLock(f"{home.kb_path}.lock"):
        assert len(library.current_facts(home)) == 40
    assert len(library.current_facts(home)) == 45


def test_a_damaged_kb_is_built_again_from_the_store(home, first_run):
    before = library.rows(home)
    home.kb_path.write_bytes(b"not a database")
    with pytest.raises(OpenCeresError, match="delete it"):
        library.rows(home)
    home.kb_path.unlink()
    assert library.rows(home) == before


def test_a_home_may_have_quotes_and_wildcards_in_its_path(tmp_path, folder):
    home = Home.locate(tmp_path / "it's [a] *home" / "site=x ü")
    library.run(home, folder, method="colon")
    assert library.current_facts(home) == library.expected_facts(range(8))


@pytest.mark.parametrize("part", ["store", "model", "kb"])
def test_a_newer_format_is_refused(home, folder, first_run, part):
    if part == "kb":
        with duckdb.connect(home.kb_path) as db:
            db.execute("UPDATE kb_format SET format = 99")
    else:
        key = "format.json" if part == "store" else current_version(home.store, "books").model_key
        home.store.write(key, json.dumps(json.loads(home.store.read(key)) | {"format": 99}).encode())
    with pytest.raises(InputError, match=r"has format 99.*Upgrade"):
        library.run(home, folder)
    assert current_version(home.store, "books").number == 1
