"""A run neither reads nor copies all of a large KB, and leaves the same KB as if it had."""

import os
import shutil
import subprocess
import sys

import pytest

from openceres.kb import drafts, file, reading
from openceres.pipeline.upkeep import remove_site
from openceres.store.database import connect
from tests.support import library

pytestmark = pytest.mark.slow

_ALL = ["FROM triples", "FROM sites", "FROM entity_links", "FROM tables.prices", "FROM shared_relations"]


def run(home, site, **changes):
    folder = library.write_pages(home.root / site, range(4))
    (folder / "0.html").write_text(library.page(0, changes))
    return library.run(home, folder, site, method="colon")


def content(home):
    return [library.rows(home, f"{query} ORDER BY ALL") for query in _ALL]


@pytest.fixture
def copies(home, monkeypatch):
    """Of a KB with two sites that counts as large."""
    monkeypatch.setattr(drafts, "_WORTH_A_SPARE", 0)
    monkeypatch.setattr(reading, "_COPIES_PER_FACT", 1)
    home.tables_dir.mkdir(parents=True)
    (home.tables_dir / "prices.yaml").write_text("columns: {name: text, price: money}")
    run(home, "north"), run(home, "south")
    made, copy = [], shutil.copy
    monkeypatch.setattr(shutil, "copy", lambda *paths: made.append(paths) or copy(*paths))
    return made


def test_runs_take_turns_with_the_spare_and_give_the_kb_that_the_store_gives(home, copies):
    run(home, "north", Price="$9.00"), run(home, "south"), run(home, "south", Pages="7"), run(home, "north")
    assert copies == []
    reached = content(home)
    home.kb_path.unlink()
    assert content(home) == reached


def test_a_night_without_changes_links_nothing_and_moves_last_seen(home, copies, monkeypatch):
    run(home, "south")
    before = library.rows(home, "SELECT max(last_seen) AS at FROM triples")[0]["at"]
    monkeypatch.setattr(file, "link_site", None)
    assert run(home, "north").status == "unchanged"
    assert {row["site"] for row in library.rows(home) if row["last_seen"] > before} == {"north"}


@pytest.mark.parametrize("holder", ["this process", "another process", "a hard link"])
def test_a_file_that_someone_holds_is_never_written_again(home, copies, holder):
    before, kept = home.kb_path.read_bytes(), home.root / "kept"
    with home.kb_path.open("rb") as opened:
        command = [sys.executable, "-c", "import time; time.sleep(600)"]
        other = subprocess.Popen(command, stdin=opened if holder == "another process" else None)
        os.link(home.kb_path, kept)
        try:
            if holder != "this process":
                opened.close()
            if holder != "a hard link":
                kept.unlink()
            run(home, "north", Price="$9.00"), run(home, "south", Price="$8.00")
            assert len(copies) == 1
            assert holder == "another process" or (opened.read() if not opened.closed else kept.read_bytes()) == before
        finally:
            other.kill()
            other.wait()


def test_a_removed_site_stays_in_no_spare(home, copies):
    home.sites_dir.mkdir(exist_ok=True)
    home.site_path("north").write_text("source: north")
    remove_site(home, "north")
    assert not list(home.root.glob(".*spare"))


@pytest.mark.parametrize("name", ["kb.duckdb", ".kb.duckdb.spare"])
def test_what_someone_else_wrote_does_not_last(home, copies, name):
    run(home, "south"), run(home, "north")
    with connect(home.root / name) as db:
        db.execute("UPDATE triples SET object = 'wrong' WHERE site = 'north'")
    run(home, "south"), run(home, "north")
    assert "wrong" not in {row["object"] for row in library.rows(home)}
