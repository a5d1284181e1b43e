import csv
from collections import Counter

import openpyxl
import pyarrow as pa
import pytest

from openceres.errors import InputError
from openceres.evaluation.scoring.judging import Band, estimate, read_judged, write_sample

HEADER = "correct,band_from_percent,band_triples\n"


def triples(value="Ann"):
    confidences = [1.0] * 20 + [0.9] * 10 + [0.7] * 3
    rows = [
        {"subject": "Tape", "predicate": "Cast", "object": value, "page": "p", "confidence": c, "id": f"f{n:02}"}
        for n, c in enumerate(confidences)
    ]
    return pa.Table.from_pylist(rows)


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_each_band_is_sampled_and_the_seed_decides_the_rows(tmp_path):
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        assert write_sample(triples(), 5, seed, tmp_path / f"{name}.csv") == 8
    a, b, c = (read_csv(tmp_path / f"{name}.csv") for name in "abc")
    assert Counter((row["band_from_percent"], row["band_triples"]) for row in a) == {("90", "30"): 5, ("70", "3"): 3}
    assert a == b != c


def test_page_text_stays_text_in_csv(tmp_path):
    write_sample(triples("=1+1"), 1, 0, tmp_path / "s.csv")
    assert {row["object"] for row in read_csv(tmp_path / "s.csv")} == {"'=1+1"}


def test_a_workbook_keeps_text_as_text_and_is_read_back_once_judged(tmp_path):
    path = tmp_path / "s.xlsx"
    write_sample(triples("=1+1"), 3, 0, path)
    book = openpyxl.load_workbook(path)
    for verdict, _, _, value, _, confidence, *_ in book.active.iter_rows(min_row=2):
        assert (value.value, value.data_type) == ("=1+1", "s")
        verdict.value = 1 if confidence.value > 0.8 else "No "
    book.save(path)
    assert read_judged(path) == [Band(90, 30, 3, 3), Band(70, 3, 3, 0)]
    with pytest.raises(InputError, match="exists"):
        write_sample(triples(), 3, 0, path)


def test_a_half_judged_file_from_a_european_spreadsheet(tmp_path):
    text = "Correct;object;band_from_percent;band_triples\nyes;Müller, A;90;30\n;x;90;30\n;x;70;3\n;;;\n"
    (tmp_path / "s.csv").write_bytes(text.encode("windows-1252"))
    bands = read_judged(tmp_path / "s.csv")
    assert bands == [Band(90, 30, 1, 1), Band(70, 3, 0, 0)]
    assert estimate(bands) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column correct"),
        (HEADER + ",90,30\n", "judged yet"),
        (HEADER + "maybe,90,30\n", "row 2: write yes or no"),
        (HEADER + "yes,high,30\n", "row 2: band_from_percent"),
        (HEADER + "yes,90,30\nno,90,31\n", "several samples"),
        ("PK\x03\x04", "not a workbook"),
    ],
)
def test_a_file_that_cannot_be_used_is_explained(tmp_path, text, message):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_judged(tmp_path / "s.csv")


def test_500_judgements_give_the_papers_margin_of_4_percent():
    found = estimate([Band(80, 1_170_000, 500, 350)])
    assert (found.precision, found.margin) == (0.7, pytest.approx(0.04, abs=0.0005))


def test_bands_weigh_by_size_and_only_a_full_count_has_no_margin():
    assert estimate([Band(90, 900, 10, 10), Band(50, 100, 10, 5)]).precision == pytest.approx(0.95)
    assert estimate([Band(90, 900, 10, 10)]).margin > 0.1
    assert estimate([Band(90, 10, 10, 7)]).margin == 0
