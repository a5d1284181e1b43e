import random
from datetime import date

import pytest

from openceres.extract.rows import rows_of
from openceres.extract.typed.evidence import evidence_of
from openceres.extract.typed.slots import SlotValue, settle_slots, settled
from openceres.page.document import parse_page
from openceres.page.fact import Fact, Stated
from openceres.page.relations import IDENTIFIERS
from openceres.store.database import connect, insert, run_script
from tests.support import library

COLUMNS = ("relation", "number", "unit", "date", "term")


@pytest.fixture(scope="module")
def settle_all():
    """Settles values with the script, and checks that the library's code gives the same."""
    with connect(None) as db:
        run_script(db, "publish/empty_version")
        db.execute("ATTACH ':memory:' AS crawl; CREATE TABLE crawl.left_out (page VARCHAR, outcome VARCHAR)")
        run_script(db, "stages/extract")
        db.execute("CREATE TABLE given AS SELECT page, predicate, record, object, evidence FROM facts")

        def rows(values):
            db.begin()
            try:
                insert(db, "given", [(v.page, v.slot[0], 1 if v.slot[1] else None, v.text, v.evidence) for v in values])
                db.execute("INSERT INTO facts BY NAME FROM given")
                run_script(db, "stages/extract_settle", standard=True, identifiers=list(IDENTIFIERS))
                found = db.execute(f"SELECT {', '.join(COLUMNS)} FROM facts").fetchall()
            finally:
                db.rollback()
            slots = settle_slots(values)
            assert [settled(slots[value.slot], value.text, value.evidence) for value in values] == found
            return found

        yield rows


@pytest.fixture
def settle(settle_all):
    """Gives one column of a slot whose values are each on a page of their own."""

    def column(name, label, values, language="en-US"):
        rows = settle_all([SlotValue(v, (label, False), v, evidence_of(label, v, language, None)) for v in values])
        return [row[COLUMNS.index(name)] for row in rows]

    return column


def test_the_library_settles_any_mix_of_values_as_the_script_does(settle_all):
    labels = ["Price", "Unit price", "Status", "In stock", "Area", "SKU", "Released", "Weight (kg)", "Garden"]
    kinds = [
        ["1.299 €", "2,50 €", "$3.50", "1,299", "$4 per kg"],
        ["04/03/2021", "25/03/2021", "03/25/2021"],
        ["Yes", "No", "NO", "Sold out", "Available", "Shared"],
        ["02134", "90210", "7", "0", "38000000", "XJ-220", "16GB"],
        ["4006381333931", "9780306406157", "a@b.example"],
    ]
    chance, values = random.Random(0), []
    for number in range(600):
        label, texts = chance.choice(labels), chance.choice(kinds)
        for text in chance.choices(texts + chance.choice(kinds)[:1], k=chance.randint(1, 6)):
            stated = chance.choice([None, None, Stated("price", text), Stated("sku", text)])
            told = evidence_of(label, text, chance.choice([None, "de", "en-US"]), None, stated)
            values.append(SlotValue(str(chance.randrange(4)), (str(number), chance.random() < 0.2), text, told))
    settle_all(values)
    settle_all([value for value in values if value.evidence.by_label == "unitPrice" and not value.evidence.by_markup])


@pytest.mark.parametrize(
    ("label", "language", "numbers"),
    [
        ("Price", "en-US", {"1.299 €": 1299, "2.299,50 €": 2299.5}),
        ("Weight", "de", {"1.250 kg": 1.25, "0.5 kg": 0.5}),
        ("Weight", "de", {"1.250 kg": 1250, "3 kg": 3}),
        ("Weight", "de", {"1.250 kg": None, "0.5 kg": 0.5, "2,5 kg": 2.5}),
        ("Members", None, {"50,853": 50_853, "1,204,311": 1_204_311}),
        ("Depth", "en", {"4,5": 4.5, "1.204,5": 1204.5}),
        ("ZIP code", "en", {"90210": None}),
        ("Kundennummer", "de", {"4711": None}),
        ("Артикул", "ru", {"66868": None}),
        ("Phone", "fr", {"612 345": None}),
        ("Lines of code", "en", {"4711": 4711}),
        ("Area", "en", {"90210": None, "02134": None}),
        ("Board", "en", {"RM500": None, "4060": None, "XJ-220": None}),
        ("Size", "en", {"8/10": None, "12/14": None}),
        ("Population", "en", {"38000000": 38e6, "5400": 5400}),
        ("Listing", "en", {"38000000": None, "38000417": None}),
    ],
)
def test_numbers(settle, label, language, numbers):
    assert settle("number", label, numbers, language) == list(numbers.values())


@pytest.mark.parametrize(
    ("others", "day"),
    [([], date(2021, 4, 3)), (["25/03/2021"], date(2021, 3, 4)), (["25/03/2021", "03/25/2021"], None)],
)
def test_the_order_of_a_date(settle, others, day):
    assert settle("date", "Released", ["04/03/2021", *others]) == [day, *[date(2021, 3, 25)] * len(others)]


@pytest.mark.parametrize(
    ("label", "terms"),
    [
        ("Garden", {"✓": "true", "✗": "false", "No": "false", "Shared": None}),
        ("In stock", {"Yes": "InStock", "No": "OutOfStock"}),
        ("Status", {"Available": "InStock", "Sold out": "OutOfStock"}),
        ("Weight", {"Not available": None, "3 kg": None}),
        ("Status", {"Available": None, "Adopted": None}),
        ("State", {"NE": None}),
        ("Symbol", {"No": None, "Fe": None, "Au": None, "Pb": None}),
    ],
)
def test_terms(settle, label, terms):
    assert settle("term", label, terms) == list(terms.values())


@pytest.mark.parametrize(
    ("label", "values", "relation"),
    [
        ("Cena:", ["12 zł", "Na zapytanie"], "price"),
        ("Prix", ["Goncourt 2010"], None),
        ("Deposit", ["£900"], None),
        ("Rating", ["PG-13", "R", "15"], None),
        ("Rating", ["4.5/5"], "ratingValue"),
        ("Status", ["Auf Lager", "Ausverkauft"], "availability"),
        ("Available", ["1 March 2025"], None),
        ("Numero", ["4006381333931", "9780306406157"], "gtin"),
        ("Numero", ["4006381333931", "4006381333932"], None),
        ("Kontakt", ["+43 1 401 10-0"], "telephone"),
    ],
)
def test_relations(settle, label, values, relation):
    assert set(settle("relation", label, values)) == {relation}


def test_one_changed_page_settles_the_pages_that_are_not_read_again(home, folder):
    def first_date():
        return library.rows(home, "SELECT date FROM current_triples WHERE object = '04/03/2021'")[0]["date"]

    (folder / "0.html").write_text(library.page(0, {"Published": "04/03/2021"}))
    library.run(home, folder, method="colon")
    assert first_date() is None
    (folder / "1.html").write_text(library.page(1, {"Published": "25/03/2021"}))
    assert library.run(home, folder, method="colon").stages["extract"].counts["extracted"] == 1
    assert first_date() == date(2021, 3, 4)


def test_a_packages_weight_is_not_the_things():
    facts = [Fact("Kettle", "Weight", "2 kg", 1, "", section) for section in (("Shipping details",), ("Details",))]
    told = [row.evidence for row in rows_of(parse_page(b"<h1>Kettle</h1>"), facts)]
    assert [own.relation or own.by_label for own in told] == ["packageWeight", "weight"]
