import json
from datetime import date

import duckdb
import pytest

import openceres
from openceres.kb.reading import update_kb
from openceres.kb.tables.names import Fit, fit_of
from openceres.site.home import Home
from openceres.site.tables import load_table
from tests.support.catalogues import publish

SHOP = {
    "cart": ("Your Cart", {"Subtotal": "$0.00"}),
    "k": (
        "Wren Kettle",
        {"Price": "$40.00", "Weight": "1,200 g", "Package > Weight": "2 kg", "Colour": ["Red", "Blue"]}
        | {"Brand": "Wren", "Published": "March 4, 2021", "Website": "wren.test/kettle", "EAN": "4006381333931"},
    ),
    "t": ("Gull Toaster", {"Sale price": "$25.00", "Package > Weight": "3 kg", "Stock": "Out of stock"}),
    "m": ("Tern Mixer", {"Price": "On request", "Weight": "1 lb", "Stock": "Pre-order"}),
}
LADEN = {
    "w": ("Wasserkocher Wren", {"Preis": "38 €", "Gewicht": "1.2 kg", "Hersteller": "Wren", "EAN": "4006381333931"})
}
PRODUCTS = """
columns:
  name: text
  price: money
  weight: {type: quantity, unit: kg}
  in_stock: {type: boolean, default: true}
  colours: list
  maker: {type: text, from: [Hersteller, brand]}
"""


def write(home, text, name="things"):
    home.tables_dir.mkdir(parents=True, exist_ok=True)
    (home.tables_dir / f"{name}.yaml").write_text(text)


def rows(home, text=None):
    if text:
        write(home, text)
    return [tuple(row.values())[3:] for row in openceres.table("things", home=home.root).to_pylist()]


@pytest.fixture
def empty(tmp_path):
    return Home.locate(tmp_path / "empty")


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    home = Home.locate(tmp_path_factory.mktemp("tables"))
    publish(home, "shop", SHOP)
    publish(home, "laden", LADEN)
    return home


def test_columns_find_their_fields_on_each_site_without_a_new_run(shops):
    assert rows(shops, PRODUCTS) == [
        ("Wasserkocher Wren", 38, "EUR", 1.2, True, None, "Wren"),
        ("Wren Kettle", 40, "$", 1.2, True, ["Red", "Blue"], "Wren"),
        ("Tern Mixer", None, None, 0.453592, None, None, None),
        ("Gull Toaster", 25, "$", None, False, None, None),
    ]
    with duckdb.connect(shops.kb_path, read_only=True) as db:
        names = db.sql("FROM tables.things").columns
    assert names == [
        "site",
        "page",
        "entity",
        "name",
        "price",
        "price_currency",
        "weight",
        "in_stock",
        "colours",
        "maker",
    ]


def test_an_entity_has_one_row_across_sites_and_names_stay_text(shops):
    text = """{rows: entities, columns: {"a\\"; DROP {x}'": {from: subject}, published: date, website: url,
        package_weight: quantity, wattage: number}}"""
    assert rows(shops, text) == [
        ("Wren Kettle", date(2021, 3, 4), "wren.test/kettle", 2, "kg", None),
        ("Gull Toaster", None, None, 3, "kg", None),
    ]


def test_any_name_and_default_gives_a_view(shops):
    names = ["number", "unit", "texts", "column_name", "record", "cells", "select", "rank", "1"]
    columns = {name: {"type": "text", "default": "it's"} for name in names}
    columns |= {"weight": {"type": "quantity", "unit": "g"}, "tags": {"type": "list", "default": []}}
    for name in ("triples", "known_units"):
        write(shops, json.dumps({"sites": "laden", "columns": columns}), name)
        [row] = openceres.table(name, home=shops.root).to_pylist()
        assert list(row.values())[3:] == [*["it's"] * len(names), 1200, []]
        (shops.tables_dir / f"{name}.yaml").unlink()


def test_the_commands_show_a_table_and_write_it_in_every_format(shops, cli, tmp_path):
    write(shops, PRODUCTS + "  published: date\n  voltage: number\nsites: shop")
    home = "--home", str(shops.root)
    status, shown, notes = cli("table", "show", "things", *home)
    assert (status, "name one with `from`" in notes) == (0, True)
    assert "shop price Price, Sale price 2 of 3" in " ".join(shown.split())
    for extension in ("jsonl", "csv", "tsv", "parquet", "xlsx", "nt", "ttl"):
        assert "Wrote 3 rows" in cli("export", "--table", "things", "--out", f"out.{extension}", *home)[2]
    assert json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])["published"] == "2021-03-04"
    assert '<urn:openceres:table:things:colours> "Blue"' in (tmp_path / "out.nt").read_text()
    assert "Did you mean things?" in cli("export", "--table", "thing", "--out", "out.csv", *home)[2]
    write(shops, "columns: {name: text}\nsites:\n  - shop\n  - ladden")
    assert "line 4: there is no site ladden. Did you mean laden?" in cli("table", "show", "things", *home)[2]


@pytest.mark.slow
def test_a_table_follows_each_run_and_keeps_its_choice(empty, monkeypatch):
    write(empty, "columns: {title: text, author: text, price: money}")
    publish(empty, "a", {"1": ("Tide", {"Written by": "Ann", "Regular price": "$9"})})
    publish(empty, "other", LADEN)
    publish(
        empty,
        "a",
        {"1": ("Tide", {"Written by": "Ann", "Author": "Bo", "Regular price": "$9", "Sale price": "$7"})}
        | {"2": ("Ebb", {"Written by": "Cy", "Author": "Bo", "Regular price": "$5"})},
    )
    expected = [("Tide", "Ann", 7), ("Ebb", "Cy", 5)]
    monkeypatch.setattr("openceres.kb.file._layout", lambda: "that of a later release")
    update_kb(empty)
    write(empty, "columns: [")
    update_kb(empty, removed="other")
    with duckdb.connect(empty.kb_path, read_only=True) as db:
        assert db.sql("SELECT title, author, price FROM tables.things WHERE site = 'a'").fetchall() == expected
    (empty.tables_dir / "things.yaml").unlink()
    with pytest.raises(openceres.InputError, match="does not exist"):
        openceres.query("FROM tables.things", home=empty.root)


def test_rows_of_variants_and_records_take_their_things_fields(empty):
    variants = [{"variant": "S", "Größe": "S", "Price": "$40"}, {"variant": "M", "Größe": "M", "Price": "$46"}]
    reviews = [{"Text": "Warm", "Author": "Ann"}, {"Text": "Thin"}]
    coat = "Arden Coat", {"Price": "$40", "Author": "Arden", "variants": variants, "Rezensionen": reviews}
    publish(empty, "shop", {"c": coat, "h": ("Wool Hat", {"Price": "$9"})})
    assert rows(empty, "{rows: variants, columns: {name: text, size: text, price: number}}") == [
        ("Arden Coat", "S", 40),
        ("Arden Coat", "M", 46),
        ("Wool Hat", None, 9),
    ]
    assert rows(empty, "{rows: {records: reviews}, columns: {product: text, author: text, text: text}}") == [
        ("Arden Coat", "Ann", "Warm"),
        ("Arden Coat", None, "Thin"),
    ]


@pytest.mark.parametrize(
    ("name", "label", "fits"),
    [
        ("authors", "Author(s)", True),
        ("phone", "Téléphone", True),
        ("fuelEconomy", "Verbrauch", True),
        ("brand_name", "Marke", True),
        ("type", "School type", True),
        ("isbn_13", "ISBN", True),
        ("isbn_13", "ISBN-10", False),
        ("weight", "Max. user weight", False),
        ("weight", "Shipping weight", False),
        ("price", "Price (per kg)", False),
        ("FG", "FG%", False),
    ],
)
def test_a_column_stays_empty_rather_than_guess(name, label, fits):
    assert (fit_of(name, label) > Fit.NONE) == fits


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("columns:\n  name: text\n  price: mony", r"line 3: columns.price.type: choose among .* Did you mean money\?"),
        ("columns:\n  a: text\ncolums: 1", r"line 3: colums: unknown key. Did you mean columns\?"),
        ("columns:\n  a:\n    form: x", r"line 3: .*Did you mean from\?"),
        ("columns:\n  - name\n  - price", "line 1: columns: write each column on a line of its own"),
        ("columns:\n  a: {type: number, unit: kg}", "line 2: .*only a quantity has a unit"),
        ("columns:\n  a: {type: boolean, default: maybe}", "line 2: .*the default is no boolean"),
        ("columns:\n  price: money\n  Price_Currency: text", "has a column Price_Currency already"),
        ("columns:\n  page: url", "has a column page already"),
        ("columns:\n  a: text\n  a: list", "line 3: .*a is given twice"),
        ("columns: {a: text}\nrows: reviews", "line 2: rows: write things, entities"),
        ("columns:\n\ta: text", "Indent with spaces"),
        ('columns:\n  a: {default: "\\0"}', "line 2: .*the default is no text"),
        ("", "at least `columns"),
    ],
)
def test_a_mistake_names_its_line_and_the_remedy(empty, text, message):
    write(empty, text)
    with pytest.raises(openceres.InputError, match=message):
        load_table(empty, "things")


def test_rows_come_from_the_page_types_that_fill_the_columns_or_are_named(empty):
    mill = ("Quill Mill", {"Colour": "Green", "Phone": "0113 496 0071"})
    pages = {"k": SHOP["k"], "mill": mill, "all": [("Lark Lamp", {"Price": "$9.00"})]}
    publish(empty, "shop", pages, types={"mill": "supplier"})
    assert [row[0] for row in rows(empty, PRODUCTS)] == ["Lark Lamp", "Wren Kettle"]
    assert rows(empty, "page_types: Supplier\ncolumns: {name: text, colour: text}") == [("Quill Mill", "Green")]
    with pytest.raises(openceres.InputError, match=r"line 1: no site has the page type suplier.*supplier"):
        rows(empty, "page_types: [suplier]\ncolumns: {name: text}")
