import json
import shutil

import pytest

import openceres
from openceres.kb.rollback import roll_back
from openceres.report.inspection import RunView, stored_page
from openceres.report.standalone import report_html
from openceres.site.home import Home
from openceres.store.base import STORE_FORMAT
from openceres.store.database import connect, dicts
from openceres.store.runs import list_runs
from tests.pipeline.make_home import unpack_home
from tests.support import library

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("number", range(1, STORE_FORMAT + 1))
def test_a_home_of_every_format_can_be_read_refreshed_and_rolled_back(home, number):
    unpack_home(number, home)
    [retired] = library.rows(home, "FROM triples WHERE retired_at IS NOT NULL")
    assert stored_page(home, "books", retired["snapshot"]).root.xpath(retired["xpath"])[0].text == "$12.50"
    assert [run.status for run in list_runs(home.store, "books")] == ["published", "published"]

    (home.root / "pages/1.html").write_text(library.page(1, {"Price": "$1.00"}))
    result = openceres.run(site="books", home=home.root)
    assert (result.facts, result.added, result.retired) == (30, 1, 1)

    roll_back(home, "books", 1)
    assert library.current_facts(home) == library.expected_facts(range(6))


def test_a_kb_of_format_1_gains_the_new_columns_and_loses_nothing(home):
    unpack_home(1, home)
    with connect(home.kb_path) as db:
        db.execute("UPDATE triples SET item = 1 WHERE page = '5.html'")
        before = {table: dicts(db, f"FROM {table}") for table in ("triples", "sites", "absences")}
    assert {
        table: library.rows(home, f"SELECT COLUMNS(lambda name: name <> 'entity') FROM {table}") for table in before
    } == before | {
        "triples": [row | {"basis": "inferred" if row["item"] else "label", "term": None} for row in before["triples"]]
    }
    assert library.rows(home, "FROM current_records") == []
    run = RunView(home, "books", list_runs(home.store, "books")[0].run_id)
    assert {row["basis"] for row in run.facts("0.html")} == {"label"}
    assert "Gull Press" in report_html(run)

    home.kb_path.unlink()
    assert {(row["id"], row["basis"]) for row in library.rows(home)} == {
        (row["id"], "label") for row in before["triples"]
    }
    roll_back(home, "books", 1)
    assert json.loads(home.store.read("format.json")) == {"format": STORE_FORMAT}
    assert openceres.run(site="books", home=home.root).added == 1


def test_unchanged_pages_keep_the_facts_of_format_1_until_others_are_asked_for(home, tmp_path):
    unpack_home(1, home)
    query = "SELECT * EXCLUDE (last_seen) FROM current_triples WHERE page <> '1.html' ORDER BY id"
    before = library.rows(home, query)
    (home.root / "pages/1.html").write_text(library.page(1, {"Price": "$1.00"}))
    [notice] = library.run(home, "pages").stages["extract"].notices
    assert "5 unchanged pages" in notice
    assert library.rows(home, query) == before

    twin = Home(shutil.copytree(home.root, tmp_path / "twin"))
    for place, asked in ((home, {"options": {"reextract": True}}), (twin, {"threshold": 0.4})):
        assert library.run(place, "pages", **asked).stages["extract"].notices == []
        assert len(library.rows(place, "SELECT DISTINCT model FROM current_triples")) == 1
