import io
import os
import time

import pytest

from openceres.errors import InputError
from openceres.kb.rollback import roll_back
from openceres.orchestration.task_logs import logs_of, prune_logs
from openceres.pipeline import upkeep
from openceres.report.inspection import stored_page
from openceres.site.home import Home
from openceres.store.database import connect
from openceres.store.runs import list_runs
from openceres.store.versions import Version
from tests.support import library
from tests.support.airflow import write_site_file
from tests.support.catalogues import publish

pytestmark = pytest.mark.slow


@pytest.fixture
def books(home, folder, first_run, cli):
    """Calls the command on a home that has the site `books`."""
    write_site_file(home, "books", folder, render=False)
    return lambda *arguments: cli(*arguments, "--home", str(home.root))


def files(home):
    return {path: path.read_bytes() for path in home.root.rglob("*") if path.is_file() and path.suffix != ".lock"}


def test_a_dry_run_prints_the_changes_and_keeps_nothing(home, folder, books):
    before = files(home)
    (folder / "0.html").write_text(library.page(0, {"Price": "$10.00"}))
    status, output, _ = books("run", "--site", "books", "--dry-run")
    assert status == 0
    assert f"{library.book(0)[0]} Price changed $12.50 $10.00" in " ".join(output.split())
    assert "would add 1 fact and retire 1" in output

    status, output, _ = books("run", str(folder), "--site", "new", "--method", "colon", "--dry-run")
    assert (status, "would add 40 facts" in output) == (0, True)
    assert files(home) == before


def test_running_all_goes_past_sites_that_fail(home, folder, books):
    write_site_file(home, "absent", "no-such-folder")
    (home.sites_dir / "broken.yaml").write_text("sorce: x")
    (folder / "0.html").write_text(library.page(0, {"Price": "$10.00"}))
    status, output, messages = books("run", "--all")
    assert (status, "1 added, 1 retired" in output) == (2, True)
    assert all(part in messages for part in ("2 of 3 sites", "absent: ", "broken: "))
    assert books("run", "--all", "--site", "books")[0] == 2


def test_a_renamed_site_keeps_ids_history_pages_and_runs(home, folder, first_run, books):
    before = library.rows(home)
    assert books("site", "rename", "books", "shelf")[0] == 0
    assert library.rows(home) == [row | {"site": "shelf"} for row in before]
    assert [(run.site, run.run_id) for run in list_runs(home.store, "shelf")] == [("shelf", first_run.run_id)]
    assert stored_page(home, "shelf", before[0]["snapshot"]).title.endswith("Stacks")
    assert [path for path in home.root.rglob("*") if "books" in path.name] == []

    (folder / "0.html").write_text(library.page(0, {"Price": "$10.00"}))
    assert "1 added, 1 retired" in books("run")[1]
    assert roll_back(home, "shelf", 1).added == 1

    library.run(home, folder, "books", method="colon")
    [ids] = library.rows(home, "SELECT count(*) AS facts, count(DISTINCT id) AS ids FROM triples")
    assert ids == {"facts": 81, "ids": 81}
    assert books("site", "rename", "shelf", "books")[0] == books("site", "rename", "none", "other")[0] == 2


def test_a_renaming_that_was_cut_off_can_be_finished(home, monkeypatch):
    publish(home, "old", {"k": ("Kettle", {"Price": "$4"})})
    write_site_file(home, "old", "pages")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(upkeep, "delete_site", lambda *_: 1 / 0)
        upkeep.rename_site(home, "old", "new")
    upkeep.rename_site(home, "old", "new")
    assert library.rows(home, "SELECT site, object FROM triples") == [{"site": "new", "object": "$4"}]


def test_removing_asks_first_and_leaves_nothing(home, books, monkeypatch):
    publish(home, "shop", {"k": ("Kettle", {"Price": "$4"})})
    assert "no site file" in books("site", "list")[1]
    logs_of(home.airflow_dir / "logs", "books").mkdir(parents=True)
    before = files(home)
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    assert books("site", "remove", "books")[0] == 1
    assert files(home) == before
    assert b"Gull Press" in before[home.kb_path]

    assert books("site", "remove", "books", "--yes")[0] == 0
    assert [path for path in home.root.rglob("*") if "books" in path.name] == []
    assert not any(b"Gull Press" in content or b"books" in content for content in files(home).values())
    assert library.current_facts(home) == {("Kettle", "Price", "$4")}
    assert books("site", "remove", "books", "--yes")[0] == 2


def test_a_site_that_is_running_is_left_alone(home, first_run):
    first_run.status = "running"
    first_run.save(home.store)
    with pytest.raises(InputError, match="--force"):
        upkeep.check_idle(home, "books")


def test_other_homes_of_a_store_follow_a_renaming_and_a_removal(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCERES_STORE", str(tmp_path / "store"))
    here, there = Home(tmp_path / "here"), Home(tmp_path / "there")
    publish(here, "old", {"k": ("Kettle", {"Price": "$4"})})
    assert library.current_facts(there, "old")
    upkeep.rename_site(here, "old", "new")
    assert library.rows(there, "SELECT site FROM triples") == [{"site": "new"}]
    upkeep.remove_site(here, "new")
    publish(here, "new", {"p": ("Pan", {"Price": "$3"})})
    assert library.current_facts(there) == {("Pan", "Price", "$3")}


def test_task_logs_go_with_their_runs(home, first_run):
    logs = home.airflow_dir / "logs"
    old = [logs_of(logs, site) / f"run_id={run}" for site, run in [("books", first_run.run_id), ("other", "pruned")]]
    pruned = [logs_of(logs, "books") / "run_id=pruned", logs / "dag_processor" / "2020-01-01"]
    failed_early = logs_of(logs, "books") / "run_id=failed"
    for folder in (*old, *pruned, failed_early):
        folder.mkdir(parents=True)
        os.utime(folder, (0, time.time() if folder == failed_early else 0))
    prune_logs(home, "books", logs)
    assert [folder.exists() for folder in (*old, failed_early, *pruned)] == [True, True, True, False, False]


@pytest.mark.parametrize("name_is_reused", [False, True])
def test_removing_a_site_takes_the_copy_that_a_killed_renaming_left(
    home, folder, first_run, monkeypatch, name_is_reused
):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Version, "claim", lambda *_: 1 / 0)
        upkeep.rename_site(home, "books", "shelf")
    copied = list(home.root.glob("store/sites/shelf/packs/*"))
    if name_is_reused:
        library.run(home, library.write_pages(folder.with_name("other"), range(8, 12)), "shelf", method="colon")
    upkeep.remove_site(home, "books")
    assert copied and not any(path.exists() for path in copied)
    assert [run.run_id for run in list_runs(home.store, "shelf") if run.run_id == first_run.run_id] == []
    if name_is_reused:
        assert library.run(home, "other", "shelf", {"reextract": True}, method="colon").status == "unchanged"


def test_a_site_that_borrowed_seeds_keeps_no_value_of_the_removed_one(home, folder):
    lender = library.write_pages(folder.with_name("lender"), range(8), changes={"Brand": "Zyxwort"})
    library.run(home, lender, "lender")
    borrower = library.run(home, folder)
    assert "from kb" in borrower.stages["align"].summary
    upkeep.remove_site(home, "lender")
    for path in home.root.rglob("*.duckdb"):
        with connect(path, read_only=True) as db:
            for schema, table in db.execute("SELECT schema_name, table_name FROM duckdb_tables()").fetchall():
                assert "Zyxwort" not in str(db.execute(f"FROM {schema}.{table}").fetchall())
    assert not any(b"Zyxwort" in content for content in files(home).values())
