import csv
import gzip
import io
import json
import unicodedata
from datetime import date

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from openceres.errors import InputError
from openceres.seeds import files as seeds
from openceres.seeds.files import read_seeds

HEADER = ("subject", "predicate", "object")
FACTS = [
    ("Café Müller", "director", "Zoë Brontë"),
    ("Café Müller", "year", "1999"),
    ("Café Müller", "genre", "Drama"),
    ("Café Müller", "genre", "Comedy"),
    ('The "Long", Slow Tide', "director", "Ada Park"),
    ('The "Long", Slow Tide', "year", "2021"),
]
WIDE = [
    ("title", "director", "year", "genre"),
    ("Café Müller", "Zoë Brontë", "1999", "Drama | Comedy"),
    ('The "Long", Slow Tide', "Ada Park", "2021", ""),
]


def delimited(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def parquet(records):
    pq.write_table(pa.Table.from_pylist(records), data := io.BytesIO())
    return data.getvalue()


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


CLEAN = delimited([HEADER, *FACTS])
RECORDS = [dict(zip(HEADER, fact, strict=True)) for fact in FACTS]
ENTITIES = [
    {"id": 7, "name": "Café Müller", "director": {"name": "Zoë Brontë"}, "year": 1999, "genre": ["Drama", "Comedy"]},
    {"id": 8, "name": 'The "Long", Slow Tide', "director": {"name": "Ada Park"}, "year": 2021, "genre": None},
]


@pytest.fixture
def read(tmp_path):
    def read(content, name="seeds.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [tuple(row.values()) for row in read_seeds(tmp_path / name).to_pylist()]

    return read


SAME_FACTS = {
    "clean.csv": CLEAN,
    "semicolons.csv": delimited([HEADER, *FACTS], ";"),
    "bars.txt": delimited([HEADER, *FACTS], "|"),
    "quoted.tsv": delimited([HEADER, *FACTS], "\t"),
    "unquoted.tsv": "\n".join("\t".join(row) for row in [HEADER, *FACTS]),
    "excel-hint.csv": "sep=;\r\n" + delimited([HEADER, *FACTS], ";"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf-16.txt": delimited([HEADER, *FACTS], "\t").encode("utf-16"),
    "windows-1252.csv": CLEAN.replace("\n", "\r\n").encode("windows-1252"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "decomposed.csv": unicodedata.normalize("NFD", CLEAN),
    "title-rows.csv": "Films, as known, in May\nExported by,Ada\n\n" + CLEAN,
    "blank-rows.csv": CLEAN.replace("\n", "\n\n,,\n"),
    "header-case.csv": delimited([(" Subject", "PREDICATE ", "Object"), *FACTS]),
    "stray-spaces.csv": delimited([HEADER, *([f" {cell}\xa0 " for cell in fact] for fact in FACTS)]),
    "predicate-case.csv": CLEAN + "Café Müller,Genre:,Drama\n",
    "other-names.csv": delimited([("film", "property", "value"), *FACTS]),
    "other-order.csv": delimited([("note", *row[::-1]) for row in [HEADER, *FACTS]]),
    "no-header.csv": delimited(FACTS),
    "joined.csv": CLEAN + "\ufeff" + CLEAN,
    "packed.csv.gz": gzip.compress(CLEAN.encode(), mtime=0),
    "really-csv.xls": CLEAN,
    "facts.jsonl": json_lines(RECORDS),
    "arrays.jsonl": json_lines(FACTS),
    "indented.json": json.dumps({"facts": RECORDS}, indent=2),
    "facts.parquet": parquet(RECORDS),
    "facts.xlsx": workbook(notes=[("by", "Ada")], facts=[("Films",), (), HEADER, *FACTS]),
    "wide.csv": delimited(WIDE),
    "wide-title-rows.csv": "Films;;;\nExported by;Ada;;\n" + delimited([map(str.upper, WIDE[0]), *WIDE[1:]], ";"),
    "wide-from-pandas.csv": delimited([("", *WIDE[0]), (0, *WIDE[1]), (1, *WIDE[2][:2], "2021.0", "NaN")]),
    "wide-semicolon-list.csv": delimited(WIDE).replace(" |", ";"),
    "wide.xlsx": workbook(films=[WIDE[0], (*WIDE[1][:2], 1999, WIDE[1][3]), (*WIDE[2][:2], 2021.0)]),
}


@pytest.mark.parametrize("name", SAME_FACTS)
def test_a_file_as_people_save_it_gives_the_clean_file_s_facts(read, name):
    assert read(SAME_FACTS[name], name) == FACTS


@pytest.mark.parametrize("encode", [json_lines, parquet])
def test_records_with_lists_and_nested_entities(read, encode):
    assert [fact for fact in read(encode(ENTITIES), "seeds") if fact[1] != "id"] == FACTS


def test_three_columns_with_a_row_per_entity_are_a_wide_table(read):
    assert read("film_id,film,year\nf1,Tide,1999\nf2,Ebb,2001") == [
        ("Tide", "film_id", "f1"),
        ("Tide", "year", "1999"),
        ("Ebb", "film_id", "f2"),
        ("Ebb", "year", "2001"),
    ]


def test_values_stay_as_written(read):
    assert read("subject,predicate,object\n007,zip,01234\nNA,code,NA") == [
        ("007", "zip", "01234"),
        ("NA", "code", "NA"),
    ]
    assert read('{"subject": 1984, "predicate": "price", "object": 4.50}', "s.jsonl") == [("1984", "price", "4.50")]
    assert read('subject\tpredicate\tobject\n"Tide" II\theight\t6\'2"') == [('"Tide" II', "height", "6'2\"")]
    assert read(workbook(s=[HEADER, ("Tide", "out", date(2021, 3, 4))])) == [("Tide", "out", "2021-03-04")]


@pytest.mark.parametrize(
    ("encoding", "fact"),
    [
        ("windows-1251", ("Тихая гавань", "режиссёр", "Анна Петровна Смирнова")),
        ("shift_jis", ("東京の小さな書店", "監督", "鈴木一郎")),
    ],
)
def test_older_encodings_of_other_scripts_are_detected_and_reported(read, caplog, encoding, fact):
    assert read(delimited([HEADER, *[fact] * 5]).encode(encoding)) == [fact]
    assert "not UTF-8" in caplog.text


def test_rdf_resources_go_by_their_labels(read):
    text = """
        <http://kb.example/Q1> <http://www.w3.org/2000/01/rdf-schema#label> "Flut"@de .
        <http://kb.example/Q1> <http://www.w3.org/2000/01/rdf-schema#label> "Tide"@en .
        <http://kb.example/Q1> <http://kb.example/terms#director> <http://kb.example/Zo%C3%AB_Park> .
        <http://kb.example/Q1> <http://kb.example/P2> "1999"^^<http://www.w3.org/2001/XMLSchema#gYear> .
        <http://kb.example/P2> <http://schema.org/name> "year" .
    """
    assert read(text, "kb.nt") == [("Tide", "director", "Zoë Park"), ("Tide", "year", "1999")]


def test_incomplete_facts_are_counted(read, caplog):
    assert read(CLEAN + "Tide,year,\nTotal: 6\n") == FACTS
    assert "left out 2 of 8" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("s.csv", "", "holds no facts"),
        ("s.csv", "subject,predicate,object\n", "holds no facts"),
        ("s.csv", "Tide\nEbb\n", "one column"),
        ("s.csv", "subject,predicate\nTide,year\n", "no object"),
        ("s.csv", CLEAN + "Tide,director,Park, Ada\n", "line 8 has more cells"),
        ("s.csv", 'subject,predicate,object\nTide,motto,"Go on\nEbb,year,1999\n', "quote on line 2"),
        ("s.csv", delimited([("a", "b", "c"), *FACTS]), "facts or entities"),
        ("s.csv", "<!DOCTYPE html><p>Log in, please", "not a table"),
        ("s.csv", CLEAN.encode("utf-16-be"), "text in UTF-8"),
        ("s.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-20], "damaged"),
        ("s.jsonl", json_lines(RECORDS) + '{"subject": }', "line 7 is not valid JSON"),
        ("s.jsonl", "\n12\n", "line 2 is not a record"),
        ("s.jsonl", "[" * 100_000, "nested too deeply"),
        ("s.parquet", parquet(RECORDS)[:-30], "damaged Parquet"),
        ("s.xlsx", workbook(s=WIDE)[:300], "not a workbook"),
        ("s.nt", '<urn:a> <urn:b> "c" .\n<urn:a> oops', "line 2"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_an_unusable_file_is_refused_with_its_name_and_the_cause(read, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(content, name)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_seeds(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="is a folder"):
        read_seeds(tmp_path)


def test_the_size_limit_applies_after_unpacking(read, monkeypatch):
    monkeypatch.setattr(seeds, "MAX_SEED_BYTES", 10_000)
    with pytest.raises(InputError, match="more than"):
        read(gzip.compress(CLEAN.encode() * 1000))


@settings(
    max_examples=300, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    st.binary(max_size=60) | st.lists(st.sampled_from([*',;\t\n\r"[]{}: 1é', *HEADER, '"name"', '"a"'])).map("".join),
    st.sampled_from(["s.csv", "s.jsonl", "s.nt"]),
)
def test_any_file_gives_whole_facts_or_a_clear_error(read, content, name):
    try:
        assert all(all(fact) for fact in read(content, name))
    except InputError as error:
        assert name in str(error)


def test_a_row_of_totals_is_no_entity_but_a_film_named_total_is(tmp_path):
    rows = [*WIDE, ("Total", "Ada Park", "2003", ""), ("Grand total:", "3 films", "6,023", "-")]
    (tmp_path / "films.csv").write_text(delimited(rows), encoding="utf-8")
    assert set(read_seeds(tmp_path / "films.csv")["subject"].to_pylist()) == {row[0] for row in rows[1:-1]}
