import csv
from dataclasses import replace

import pytest
from typer.testing import CliRunner

import openceres
from openceres.cli.main import app
from openceres.extract.paper.colon import _ColonExtractor
from openceres.kb.reading import open_kb
from openceres.page.fact import Fact
from openceres.report.inspection import RunView
from openceres.report.search import Search, fact_history, find_facts
from openceres.report.standalone import report_html
from tests.support import library

pytestmark = pytest.mark.slow

EDITIONS = [("Hardback", "2"), ("Paperback", "2")]


@pytest.fixture
def publish(home, folder, monkeypatch):
    """Runs the site with an extractor that also finds records, items and a bare value on its first page."""
    labelled = _ColonExtractor.extract

    def run(editions=EDITIONS, cards=("Tide", "Ebb"), **settings):
        def extract(self, page):
            facts = labelled(self, page)
            if page.name != "0.html":
                return facts
            base = Fact(facts[0].subject, "status", "Signed", 1, "/html/body")
            facts.append(replace(base, basis="inferred"))
            for n, (binding, printings) in enumerate(editions, 1):
                for column, cell in [("No.", str(n)), ("Binding", binding), ("Printings", printings)]:
                    facts.append(replace(base, predicate=column, object=cell, record=n))
            return facts + [replace(base, subject=name, item=n) for n, name in enumerate(cards, 1)]

        monkeypatch.setattr(_ColonExtractor, "extract", extract)
        (folder / "0.html").write_text(library.page(0, token=f"{editions}{cards}"))
        return library.run(home, folder, method="colon", threshold=0, **settings)

    return run


def test_cells_are_kept_apart_with_their_history_and_ids_outlive_moves(home, publish):
    record = publish()
    before = openceres.records(home=home.root)
    assert before.column_names == [*openceres.triples(home=home.root).column_names, "record", "record_name"]
    assert [(row["record"], row["object"], row["number"]) for row in before.to_pylist()][-2:] == [
        (2, "Paperback", None),
        (2, "2", 2),
    ]
    assert not library.rows(home, "FROM triples WHERE predicate = 'Binding'")
    assert len({row["model"] for row in library.rows(home)}) == 1
    assert "record 2" in report_html(RunView(home, "books", record.run_id), ["0.html"])

    publish([("Braille", "2"), *EDITIONS], cards=("Ebb", "Tide"))
    assert {row["predicate"] for row in library.rows(home, "FROM records WHERE retired_at IS NOT NULL")} == {"No."}
    assert not library.rows(home, "FROM triples WHERE retired_at IS NOT NULL")
    [moved] = library.rows(home, f"FROM current_records WHERE id = '{before['id'][-1]}'")
    assert (moved["record"], moved["first_seen"]) == (3, before["first_seen"][-1].as_py())
    assert openceres.records(as_of=moved["first_seen"], home=home.root).num_rows == 6
    with open_kb(home) as kb:
        [found] = find_facts(kb, Search("braille"), ["books"], 10, 0).rows
        assert fact_history(kb, "books", found["id"]).fact["record"] == 1


def test_the_site_file_turns_kinds_of_facts_off_without_being_held(home, publish):
    publish([(f"Edition {n}", "1") for n in range(30)])
    publish(extract={"records": False, "listings": False, "bare_values": False})
    assert library.current_facts(home) == library.expected_facts(range(8))
    assert not library.rows(home, "FROM current_records")


def test_a_new_record_does_not_take_the_id_of_a_cell_whose_record_was_renamed(home, folder, monkeypatch):
    labelled = _ColonExtractor.extract

    def ids(*rows):
        def extract(self, page):
            facts = labelled(self, page)
            cells = ((n, text) for n, row in enumerate(rows, 1) for text in row if page.name == "0.html")
            return facts + [replace(facts[0], predicate="note", object=text, record=n) for n, text in cells]

        monkeypatch.setattr(_ColonExtractor, "extract", extract)
        (folder / "0.html").write_text(library.page(0, token=str(rows)))
        library.run(home, folder, method="colon", threshold=0)
        return [row["id"] for row in library.rows(home, "FROM current_records")]

    before = ids(["Births", "12", "(est.)"])
    after = ids(["Births", "(est.)"], ["Rank", "Births", "12", "(est.)"])
    assert len(set(after)) == 6
    assert set(before) < set(after)


def test_exports_of_records_and_of_chosen_columns(home, publish, tmp_path):
    def export(*flags, name="out.csv"):
        result = CliRunner().invoke(app, ["export", "--home", str(home.root), "--out", str(tmp_path / name), *flags])
        return result.exception or list(csv.reader((tmp_path / name).read_text().splitlines()))

    publish()
    assert export()[0] == openceres.triples(home=home.root).column_names
    assert export()[0][19:] == ["retired_at", "basis", "term", "entity", "page_type"]
    assert ["Signed", "inferred"] in export("--columns", "object, Basis")
    assert export("--records")[-1][-2:] == ["2", "Paperback"]
    assert [row[4:] for row in export("--records", "--wide")] == [
        ["record", "No.", "Binding", "Printings"],
        ["1", "1", "Hardback", "2"],
        ["2", "2", "Paperback", "2"],
    ]
    [hardback] = [line for (line,) in export("--records", name="out.nt") if "Hardback" in line]
    assert hardback.startswith("<urn:openceres:record:books:0.html:1>")
    assert "no column 'colour'" in str(export("--columns", "id,colour"))
    assert "--wide" in str(export("--columns", "id", "--wide"))
