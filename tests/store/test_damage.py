"""A damaged file is named with its remedy, the remedy works, and no other site stops."""

import json
import re

import pytest
from typer.testing import CliRunner

from openceres.cli.main import app
from openceres.errors import OpenCeresError
from openceres.kb.reading import repair_kb
from openceres.report.inspection import stored_page
from openceres.report.sites import site_statuses
from openceres.site.file import add_site, make_site
from openceres.store.base import DamagedFileError
from openceres.store.runs import list_runs, read_run
from openceres.store.versions import current_version
from tests.support import library
from tests.support.web import WebServer, link_page

pytestmark = pytest.mark.slow


def lose(path):
    path.unlink()


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def garble(path):
    """The start, the end and the size stay, so the file still opens."""
    data = bytearray(path.read_bytes())
    middle = slice(len(data) // 3, len(data) // 2)
    data[middle] = bytes(byte ^ 1 for byte in data[middle])
    path.write_bytes(data)


def garble_a_fact(path):
    path.write_bytes(path.read_bytes().replace(b"Harbour", b"Harbous"))


def stored(home, key):
    return home.root / "store" / key


def the_pack(home):
    [pack] = stored(home, "sites/books/packs").iterdir()
    return pack


def assert_pages_can_be_read(home):
    for fact in library.rows(home, "SELECT DISTINCT subject, snapshot FROM current_triples"):
        assert stored_page(home, "books", fact["snapshot"]).title.startswith(fact["subject"])


@pytest.mark.parametrize("damage", [lose, cut, garble])
def test_a_damaged_parquet_file_is_named_and_never_read(home, first_run, damage):
    version = current_version(home.store, "books")
    damage(path := version.file(home.store, "spans"))
    with pytest.raises(DamagedFileError, match=f"{re.escape(str(path))} is damaged.*delete {version.key}"):
        version.file(home.store, "spans")


@pytest.mark.parametrize("part", ["manifest", "facts"])
def test_a_damaged_version_stops_only_its_site_until_its_manifest_is_deleted(home, folder, first_run, caplog, part):
    version = current_version(home.store, "books")
    cut(path := stored(home, version.key if part == "manifest" else version.file_key("spans")))
    home.kb_path.unlink()
    with pytest.raises(DamagedFileError, match=re.escape(str(path))):
        library.run(home, folder)
    library.run(home, folder, "other", method="colon")
    assert library.current_facts(home) == library.expected_facts(range(8))
    assert f"The KB lacks version 1 of books. {path}" in caplog.text
    stored(home, version.key).unlink()
    library.run(home, folder, method="colon")
    assert library.current_facts(home, "books") == library.expected_facts(range(8))


def test_the_lists_of_sites_outlast_a_damaged_manifest(home, folder, first_run):
    for name in ("books", "other"):
        add_site(home, make_site(name, {"source": str(folder)}))
    cut(stored(home, current_version(home.store, "books").key))
    books, other = site_statuses(home, lambda _: True)
    assert (books.status, "00000001.json is damaged" in books.problem, other.status) == ("damaged", True, "new")
    listed = CliRunner().invoke(app, ["site", "list", "--home", str(home.root)]).output
    assert re.search(r"books\W+damaged.*other\W+never run", listed, re.DOTALL)


def test_a_damaged_run_record_is_named_and_stops_nothing(home, folder, first_run, caplog):
    cut(path := stored(home, f"{first_run.folder}.json"))
    with pytest.raises(DamagedFileError, match=f"{re.escape(str(path))}.*Delete it"):
        read_run(home.store, "books", first_run.run_id)
    assert list_runs(home.store, "books") == []
    assert str(path) in caplog.text
    assert library.run(home, folder).status == "unchanged"


def test_a_damaged_format_mark_is_named(home, first_run):
    stored(home, "format.json").write_text(json.dumps([]))
    with pytest.raises(DamagedFileError, match=r"format\.json is damaged.*Delete it"):
        home.store.format_mark()


@pytest.mark.parametrize("damage", [cut, garble_a_fact])
def test_a_damaged_kb_is_named_to_readers_and_built_again_by_a_run(home, folder, first_run, caplog, damage):
    before = library.current_facts(home)
    damage(home.kb_path)
    for read in (library.rows, library.current_facts):
        with pytest.raises(OpenCeresError, match=r"(?s)kb\.duckdb cannot be read.*delete it"):
            read(home)
    assert library.run(home, folder).status == "unchanged"
    assert library.current_facts(home) == before
    assert "kb.duckdb.damaged" in caplog.text


def test_a_whole_kb_is_left_alone(home, first_run):
    before = home.kb_path.stat().st_ino
    repair_kb(home)
    assert home.kb_path.stat().st_ino == before


@pytest.mark.parametrize("damage", [lose, cut])
def test_a_lost_or_cut_pack_is_stored_again_from_the_source(home, folder, first_run, caplog, damage):
    damage(the_pack(home))
    (folder / "7.html").write_text(library.page(7, {"Price": "$1.00"}))
    assert library.run(home, folder).status == "published"
    assert "packs have lost" in caplog.text
    assert_pages_can_be_read(home)


def test_a_lost_page_is_fetched_although_the_server_would_answer_304(home):
    pages = {f"/{n}": library.page(n) for n in range(4)}
    settings = {"method": "colon", "crawl": {"delay": 0, "javascript": "never"}}
    with WebServer({"/": link_page(pages), **pages}) as server:
        library.run(home, server.url(), **settings)
        lose(the_pack(home))
        library.run(home, server.url(), **settings)
        assert_pages_can_be_read(home)
        assert not pages.keys() & server.paths(304)
        library.run(home, server.url(), **settings)
        assert pages.keys() <= set(server.paths(304))


def test_a_garbled_pack_is_named_and_gives_no_page(home, folder, first_run):
    garble(pack := the_pack(home))
    named = f"{re.escape(str(pack))} is damaged.*delete it"
    with pytest.raises(DamagedFileError, match=named):
        library.run(home, folder, options={"relearn": True})
    with pytest.raises(DamagedFileError, match=named):
        assert_pages_can_be_read(home)


def test_damage_in_the_cache_of_s3_is_fixed(on_s3, home):
    home.store.prepare_to_write()
    home.store.write("key", b"whole")
    cut(home.store.local_copy("key"))
    assert home.store.checked_copy("key", lambda path: path.read_bytes() == b"whole").read_bytes() == b"whole"
