"""Homes that each release made, with history, corrections, a held run and a rollback."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import openceres
from openceres.errors import HeldBackError
from openceres.kb.rollback import roll_back
from openceres.pipeline.runner import run_site
from openceres.report.inspection import RunView, stored_page
from openceres.report.program import describe_site
from openceres.report.standalone import report_html
from openceres.site.file import load_site
from openceres.site.home import Home
from openceres.store.base import STORE_FORMAT, DamagedFileError
from openceres.store.database import connect, dicts, run_script, view_parquet
from openceres.store.local import LocalStore
from openceres.store.migrations import format_3
from openceres.store.migrations.step import DraftVersion
from openceres.store.runs import STAGES, RunOptions, list_runs
from openceres.store.version_views import view_version
from openceres.store.versions import current_version, list_versions
from tests.pipeline.test_unlabelled import offer
from tests.store.migrations.make_home import unpack_home
from tests.support import library

pytestmark = pytest.mark.slow

SITES = ("books", "held", "shop")
OPENING = """
import os, resource, sys
from openceres.errors import OpenCeresError
from openceres.site.home import Home
from openceres.store.local import LocalStore

def kill_after(name, calls):
    work, left = getattr(LocalStore, name), iter(range(calls - 1, -1, -1))
    setattr(LocalStore, name, lambda *given: (work(*given), next(left) or os.kill(os.getpid(), 9)))

{mishap}
try:
    Home.locate(sys.argv[1]).store
except OpenCeresError as error:
    sys.exit(str(error))
"""


class OldHome:
    """What its release had stored, read before anything else opens the home."""

    def __init__(self, home, number):
        unpack_home(number, home)
        self.home, self.number = home, number
        tables = ("triples", "absences", "sites", *(["records"] if number > 1 else []))
        with connect(home.kb_path, read_only=True) as db:
            self.kb = {table: dicts(db, f"FROM {table} ORDER BY ALL") for table in tables}
        manifests = sorted(home.root.glob("store/published/*/*.json"))
        self.manifests = [json.loads(path.read_text()) for path in manifests]
        self.spans = [read_spans(home.root / "store" / old["folder"] / "spans.parquet") for old in self.manifests]

    def check_kb(self):
        for table, rows in self.kb.items():
            columns = ", ".join(rows[0]) if rows else "*"
            now = library.rows(self.home, f"SELECT {columns} FROM {table} ORDER BY ALL")
            # Linking, which format 1 did not have, may give a predicate its relation.
            filled = {"relation"} if self.number == 1 else set()
            for row, before in zip(now, rows, strict=True):
                assert row == before | {name: row[name] for name in filled if before.get(name, "") is None}

    def check_whole(self):
        self.check_kb()
        store = self.home.store
        assert json.loads(store.read("format.json")) == {"format": STORE_FORMAT}
        versions = [version for site in SITES for version in reversed(list_versions(store, site))]
        for version, manifest, spans in zip(versions, self.manifests, self.spans, strict=True):
            kept = manifest.keys() - {"folder", "checksums", "digest", "taught", "model_file"}
            pointers = {name: {"pointer": entry["pointer"]} for name, entry in manifest.get("taught", {}).items()}
            assert version.taught == (pointers if self.number < 3 else manifest["taught"])
            assert version.model_dump(mode="json", include=kept) == {key: manifest[key] for key in kept}
            assert read_spans(version.file(store, "spans"), ", ".join(spans[0]) if spans else "*") == spans

    def open_with(self, mishap):
        command = [sys.executable, "-c", OPENING.format(mishap=mishap), self.home.root]
        return subprocess.run(command, capture_output=True, text=True, check=False)


def read_spans(path, columns="*"):
    with connect(None) as db:
        view_parquet(db, "spans", path)
        return dicts(db, f"SELECT {columns} FROM spans")


def columns_in(db, database):
    query = "SELECT table_name, column_name, data_type FROM duckdb_columns() WHERE database_name = ?"
    return db.execute(f"{query} AND table_name <> 'changes' ORDER BY table_name, column_index", [database]).fetchall()


@pytest.fixture(params=range(1, STORE_FORMAT + 1))
def old(request, home):
    return OldHome(home, request.param)


@pytest.fixture
def oldest(home):
    return OldHome(home, 1)


def test_every_fact_date_version_and_run_opens_in_the_present_format(old):
    old.check_whole()
    home = old.home
    assert {row["basis"] for row in library.rows(home, "FROM triples WHERE site = 'held'")} == {"label"}
    [retired] = library.rows(home, "FROM triples WHERE object = '$12.50' AND site = 'books'")
    assert stored_page(home, "books", retired["snapshot"]).root.xpath(retired["xpath"])[0].text == "$12.50"
    assert len({entry.key.split("/")[3] for entry in home.store.entries("sites/books/versions")}) == 5
    assert "Author" in [line.name for line in describe_site(home, "books").page_types[0].fields]

    with connect(None) as migrated, connect(None) as new:
        view_version(migrated, home.store, current_version(home.store, "books"))
        view_version(new, home.store, None)
        assert sorted(columns_in(migrated, "temp")) == sorted(columns_in(new, "temp"))
    for record in (record for site in SITES for record in list_runs(home.store, site)):
        view = RunView(home, record.site, record.run_id)
        assert record.run_id in report_html(view)
        for stage in filter(record.has_file, STAGES):
            with view.connect(stage) as migrated, connect(None) as new:
                run_script(new, f"stages/{stage}")
                assert columns_in(migrated, "kb") == columns_in(new, "memory")


def test_sites_refresh_with_their_corrections_and_roll_back(old):
    home = old.home
    (home.root / "books/1.html").write_text(library.page(1, {"Price": "$1.00"}))
    before = library.current_facts(home, "books")
    result = openceres.run(site="books", home=home.root)
    assert (result.added, result.retired) == (1, 1)
    after = library.current_facts(home, "books")
    assert after - before == {(library.book(1)[0], "Price", "$1.00")}
    assert {p for _, p, _ in after} - {"Imprint"} == {"Author", "Publisher", "Length", "Price"}
    assert openceres.run(site="shop", home=home.root).retired == 0

    assert roll_back(home, "books").restores == 3
    assert library.current_facts(home, "books") == before
    roll_back(home, "books", 1)
    assert library.current_facts(home, "books") == library.expected_facts(range(8))


@pytest.mark.parametrize("changes", [{}, {"Publisher": "Gull Press"}])
def test_a_taught_field_is_learned_again_from_its_published_values(home, changes):
    OldHome(home, 2)
    query = "SELECT id, page, object FROM current_triples WHERE basis = 'taught' ORDER BY page"
    before = library.rows(home, query)
    assert len(before) == 8
    # The example's own page may show another value by now.
    (home.root / "books/1.html").write_text(library.page(1, changes) + " ")
    record = run_site(home, load_site(home, "books"), RunOptions())
    assert record.stages["extract"].notices == []
    after = library.rows(home, query)
    assert [row["object"] for row in after if row not in before] == list(changes.values())
    assert len(after) == 8
    assert current_version(home.store, "books").taught["Imprint"]["rules"]
    for earlier in filter(lambda own: own.has_file("extract"), list_runs(home.store, "books")):
        with RunView(home, "books", earlier.run_id).connect("extract") as db:
            rows = dicts(db, "SELECT entry, is_new FROM taught")
        assert not any("ways" in json.loads(row["entry"]) for row in rows)
        assert earlier.run_id != record.run_id or [row["is_new"] for row in rows] == [False]


def test_a_hold_stands_and_can_be_accepted(old, cli):
    twin = shutil.copytree(old.home.root, old.home.root.with_name("twin"))
    with pytest.raises(HeldBackError):
        openceres.run(site="held", home=twin)
    assert cli("accept", "--site", "held", "--home", str(old.home.root))[0] == 0
    assert library.current_facts(old.home, "held") == library.expected_facts(range(3))


def test_a_card_comes_back_when_its_own_page_goes(home):
    OldHome(home, 2)
    cards = "SELECT DISTINCT subject FROM current_triples WHERE page = 'all.html'"
    assert len(library.rows(home, cards)) == 2
    with connect(None) as db:
        view_version(db, home.store, current_version(home.store, "shop"))
        assert db.execute("SELECT page, length(recipe) FROM old_pages WHERE lacks_cards").fetchall() == [
            ("all.html", 16)
        ]
    (home.root / "shop/stools/0.html").unlink()
    openceres.run(site="shop", home=home.root)
    assert len(library.rows(home, cards)) == 3


def test_a_wrapper_is_induced_from_the_published_facts_and_keeps_their_ids(old):
    query = "SELECT id, subject, predicate, object FROM current_triples WHERE site = 'books' ORDER BY id"
    before = library.rows(old.home, query)
    assert run_site(old.home, load_site(old.home, "books"), RunOptions(relearn=old.number > 2)).ran("train")
    assert library.rows(old.home, query) == before


def test_the_cells_of_format_2_gain_their_records_names():
    cells = """(VALUES
        ('a', 'p', 1, 1, '7', NULL), ('b', 'p', 2, 1, 'Hardback', NULL), ('c', 'p', 3, 1, 'In stock', 5),
        ('d', 'p', 2, 1, 'Braille', 6), ('e', 'p', 3, 1, '$4', 6), ('f', 'p', 0, NULL, 'Ann', NULL)
    ) AS own(id, page, position, record, object, until)"""
    with connect(None) as db:
        others = "0 AS since, NULL AS item, '' AS subject, '' AS predicate, '' AS relation"
        db.execute(f"CREATE VIEW spans AS SELECT *, {others} FROM {cells}")
        db.execute("CREATE VIEW pages AS SELECT 'p' AS page, 'detail' AS kind, '' AS recipe")
        format_3.STEP.version(draft := DraftVersion(db, {}))
        names = db.execute(f"SELECT record_name FROM {draft.table('spans')} ORDER BY id").fetchall()
    assert [name for (name,) in names] == [*["Hardback"] * 3, *["Braille"] * 2, None]


def test_a_kb_without_its_store_keeps_its_sites(old):
    shutil.rmtree(old.home.root / "store")
    old.check_kb()
    assert library.rows(old.home, "SELECT count(*) - count(entity) AS unlinked FROM triples") == [{"unlinked": 0}]


def test_a_migration_goes_on_after_each_kill(oldest, monkeypatch):
    for name, calls in (("write", 1), ("move_in", 1), ("move_in", 12), ("write", 3), ("delete_folder", 2)):
        assert oldest.open_with(f"kill_after({name!r}, {calls})").returncode == -9
        assert json.loads((oldest.home.root / "store/format.json").read_text())["format"] == STORE_FORMAT
        lease = oldest.home.root / "store/migrating"
        left = lease.read_bytes()
        lease.unlink()
    lease.write_bytes(left)
    monkeypatch.setattr("openceres.store.lease._ABANDONED_SECONDS", 0.2)
    oldest.check_whole()


def test_a_full_disk_stops_the_migration_and_loses_nothing(oldest):
    done = oldest.open_with("resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))")
    assert "Check its free space" in done.stderr and "damaged" not in done.stderr
    oldest.check_whole()


def test_hosts_take_turns_on_s3(oldest, on_s3, tmp_path, monkeypatch):
    monkeypatch.setattr("openceres.store.lease._RENEWAL_SECONDS", 0.1)
    monkeypatch.setattr("openceres.store.lease._ABANDONED_SECONDS", 1.5)
    bucket, folder = Home(tmp_path / "uploader").store, oldest.home.root / "store"
    bucket.prepare_to_write()
    for entry in LocalStore(folder).entries(""):
        bucket.write(entry.key, (folder / entry.key).read_bytes())
    shutil.rmtree(folder)
    with ThreadPoolExecutor() as hosts:
        found = hosts.map(lambda name: library.current_facts(Home(tmp_path / name), "held"), ["one", "two"])
        assert list(found) == [library.expected_facts(range(8))] * 2
    oldest.check_whole()
    assert len({entry.key.split("/")[3] for entry in bucket.entries("sites/books/versions")}) == 5


@pytest.mark.parametrize("old", range(1, STORE_FORMAT), indirect=True)
def test_a_damaged_version_waits_for_its_backup_and_keeps_no_other_site_back(old, caplog):
    file = old.home.root / "store" / old.manifests[-1]["folder"] / "pages.parquet"
    backup = file.read_bytes()
    file.write_bytes(backup[:100])
    meanwhile = Home(old.home.root)
    assert current_version(meanwhile.store, "books").number == 5
    assert "pages.parquet is damaged" in caplog.text
    with pytest.raises(DamagedFileError):
        current_version(meanwhile.store, "shop")
    file.write_bytes(backup)
    old.check_whole()


def test_a_store_that_lost_its_mark_is_migrated_no_further(old):
    def objects():
        return [entry for entry in Home(old.home.root).store.entries("") if entry.key != "format.json"]

    migrated = objects()
    (old.home.root / "store/format.json").unlink()
    assert objects() == migrated


def test_the_first_run_may_find_more_and_keeps_the_old_ids(oldest):
    for n in range(1, 6):
        (oldest.home.root / f"books/{n}.html").write_text(library.page(n).replace("</h1>", f"</h1>{offer(n)}"))
    result = openceres.run(site="books", home=oldest.home.root)
    assert (result.added, result.retired) == (10, 0)
