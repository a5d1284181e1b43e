import csv
import errno
import json
from datetime import date, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pyoxigraph
import pytest

from openceres.errors import InputError, OpenCeresError
from openceres.kb.export import tables as export_tables
from openceres.kb.export.files import EXTENSIONS, check_export_path, write_export
from openceres.seeds.files import read_seeds

SEEN = datetime(2026, 3, 4, 5, 6, 7)
DEFAULTS = {
    "site": "films",
    "page": "a b/ü.html",
    "item": None,
    "subject": "Tide",
    "predicate": "Plot",
    "section": [],
    "object": "",
    "relation": None,
    "number": None,
    "date": None,
    "confidence": 0.9,
    "first_seen": SEEN,
}
TYPES = {
    "item": pa.int32(),
    "section": pa.list_(pa.string()),
    "number": pa.float64(),
    "date": pa.date32(),
    "confidence": pa.float32(),
    "first_seen": pa.timestamp("us"),
}
SCHEMA = pa.schema((name, TYPES.get(name, pa.string())) for name in DEFAULTS)
DATED = {"predicate": "Out", "section": ["Release", "UK"], "object": "4 Mar 1821", "date": date(1821, 3, 4)}


def facts(*rows):
    return pa.Table.from_pylist([DEFAULTS | row for row in rows], SCHEMA)


def export(out, *rows, wide=False):
    write_export(facts(*rows).to_reader(max_chunksize=2), out, wide)
    return out


def csv_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def json_rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_jsonl_keeps_types_and_one_line_per_fact(tmp_path):
    first, second = json_rows(export(tmp_path / "f.jsonl", DATED, {"object": "a\u2028b", "number": 2.0}))
    assert first == DEFAULTS | DATED | {"date": "1821-03-04", "first_seen": "2026-03-04T05:06:07+00:00"}
    assert (second["object"], second["number"]) == ("a\u2028b", 2.0)


def test_parquet_is_the_table_itself(tmp_path):
    assert pq.read_table(export(tmp_path / "new" / "f.PARQUET", DATED, {}, {})).equals(facts(DATED, {}, {}))


def test_csv_spells_sections_and_dates(tmp_path):
    (row,) = csv_rows(export(tmp_path / "f.csv", DATED))
    assert (row["section"], row["date"], row["item"], row["confidence"]) == ("Release > UK", "1821-03-04", "", "0.9")


def test_csv_keeps_formulas_from_running_and_leaves_numbers_alone(tmp_path):
    texts = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "-5", "+2.5%", "-", "a=b"]
    rows = csv_rows(export(tmp_path / "f.csv", *({"object": text, "section": ["=S"]} for text in texts)))
    assert [row["object"] for row in rows] == ["'=1+1", "'+A1", "'-2+3", "'@SUM(A1)", "-5", "+2.5%", "-", "a=b"]
    assert rows[0]["section"] == "'=S"
    assert "'=P" in csv_rows(export(tmp_path / "w.csv", {"predicate": "=P"}, wide=True))[0]


def test_xlsx_cells_are_text_numbers_and_dates(tmp_path):
    rows = [
        {"object": "=1+1", "number": 2.0},
        {"object": "#N/A"},
        {"object": "a\x0bb"},
        {"object": "x" * 40_000},
        DATED,
    ]
    book = openpyxl.load_workbook(export(tmp_path / "f.xlsx", *rows))
    header, *cells = book.active.rows
    found = [{name.value: cell for name, cell in zip(header, row, strict=True)} for row in cells]
    assert [row["object"].value for row in found[:3]] == ["=1+1", "#N/A", "a_x000B_b"]
    assert {row["object"].data_type for row in found} == {"s"}
    assert (found[0]["number"].value, found[0]["first_seen"].value, found[4]["date"].value) == (2, SEEN, "1821-03-04")
    assert found[3]["object"].value.endswith("x… (whole in row 1 of the sheet long values)")
    assert ["".join(row) for row in book["long values"].values] == ["x" * 40_000]


def test_xlsx_goes_on_in_a_new_sheet_when_one_is_full(tmp_path, monkeypatch):
    monkeypatch.setattr(export_tables, "SHEET_ROWS", 3)
    book = openpyxl.load_workbook(export(tmp_path / "f.xlsx", *({"object": text} for text in "abcde")))
    assert [[cell.value for cell in sheet["G"]] for sheet in book] == [
        ["object", "a", "b"],
        ["object", "c", "d"],
        ["object", "e"],
    ]


@pytest.mark.parametrize("name", ["f.nt", "f.ttl"])
def test_an_rdf_parser_reads_the_graph_back(tmp_path, name):
    awkward = 'say "<hi>" \\ 日本\n'
    rows = [{"predicate": "Réalisé par", "relation": "director", "object": awkward}, {"item": 2, "subject": "Kettle"}]
    store = pyoxigraph.Store()
    store.load(path=export(tmp_path / name, *rows))
    query = """PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
        SELECT ?subject ?predicate ?object ?relation { ?e rdfs:label ?subject; ?p ?object . ?p rdfs:label ?predicate
        OPTIONAL { ?p rdfs:subPropertyOf ?relation } }"""
    assert {tuple(term and term.value for term in row) for row in store.query(query)} == {
        ("Tide", "Réalisé par", awkward, "urn:openceres:relation:director"),
        ("Kettle", "Plot", "", None),
    }


def test_the_wide_table_has_a_row_per_entity(tmp_path):
    rows = [
        {"predicate": "Genre", "object": "Drama", "section": ["About"]},
        {"predicate": "Genre", "object": "Comedy", "section": ["About"]},
        {"predicate": "Out", "object": "1999", "section": ["UK"]},
        {"page": "b", "subject": "Ebb", "predicate": "Genre", "object": "Noir"},
        {"predicate": "Out", "object": "2000", "section": ["US"]},
        {"page": "b", "subject": "Ebb", "predicate": "Subject", "object": "Boats"},
    ]
    found = json_rows(export(tmp_path / "w.jsonl", *rows, wide=True))
    assert list(found[0]) == ["subject", "site", "page", "item", "Genre", "UK > Out", "US > Out", "Subject (2)"]
    assert [list(row.values()) for row in found] == [
        ["Tide", "films", "a b/ü.html", None, ["Drama", "Comedy"], "1999", "2000", None],
        ["Ebb", "films", "b", None, ["Noir"], None, None, "Boats"],
    ]
    assert csv_rows(export(tmp_path / "w.csv", *rows, wide=True))[0]["Genre"] == "Drama | Comedy"


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_an_export_serves_as_a_seed_file(tmp_path, extension):
    rows = [{"predicate": "Regie", "relation": "director", "object": "Zoë"}, {"object": "=_x0041_"}]
    assert read_seeds(export(tmp_path / f"f{extension}", *rows)).to_pylist() == [
        {"subject": "Tide", "predicate": "director", "object": "Zoë"},
        {"subject": "Tide", "predicate": "Plot", "object": "=_x0041_"},
    ]


@pytest.mark.parametrize(
    ("extension", "wide"), [*((extension, False) for extension in EXTENSIONS), (".csv", True), (".parquet", True)]
)
def test_no_facts_still_give_a_file(tmp_path, extension, wide):
    assert write_export(facts().to_reader(), tmp_path / f"f{extension}", wide) == 0
    assert [path.name for path in tmp_path.iterdir()] == [f"f{extension}"]


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_failure_halfway_leaves_the_earlier_file(tmp_path, extension):
    def batches():
        yield from facts(DATED).to_batches()
        raise OSError(errno.ENOSPC, "No space left on device")

    out = tmp_path / f"f{extension}"
    out.write_text("earlier")
    with pytest.raises(OpenCeresError, match="No space left"):
        write_export(pa.RecordBatchReader.from_batches(SCHEMA, batches()), out)
    assert (list(tmp_path.iterdir()), out.read_text()) == ([out], "earlier")


@pytest.mark.parametrize(
    ("name", "wide", "message"),
    [
        ("f.doc", False, r"\.jsonl, "),
        ("f.ttl", True, "no wide form"),
        ("folder.csv", False, "is a folder"),
        ("file/f.csv", False, "not a folder"),
    ],
)
def test_a_bad_path_is_refused_beforehand(tmp_path, name, wide, message):
    (tmp_path / "folder.csv").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=message):
        check_export_path(tmp_path / name, wide)
