from datetime import date, datetime

import pyarrow.parquet as pq
from openpyxl import load_workbook

from openceres.site.home import Home
from tests.support.catalogues import LEAGUE, WIKI, publish


def test_a_typed_column_can_be_summed_and_loses_no_value(cli):
    shop = {
        "a": ("Kettle", {"Price": "$1,040.50", "Weight": "1.2 kg", "Added": "March 14, 2024", "Size": ["S", "M"]}),
        "b": ("Pan", {"Price": "9 €", "Weight": "800 g", "Added": "2024-05-20", "Size": "40"}),
        "c": ("Wok", {"Price": "On request", "Weight": "2 kg", "Added": "Soon", "Size": "L"}),
        "d": ("Jug", {"Price": ["$3.00", "$4.00"], "Boils in": "1h 30m"}),
        "e": ("Pot", {"Price": "$2.00", "Boils in": "2 hours"}),
    }
    publish(Home.locate(), "shop", shop)
    assert cli("export", "--wide", "--typed", "--out", "shop.xlsx")[0] == 0
    columns = {cells[0]: list(cells[1:]) for cells in load_workbook("shop.xlsx").active.iter_cols(values_only=True)}
    assert dict(list(columns.items())[4:]) == {
        "Price": [1040.5, 9, None, None, 2],
        "Price unit": ["$", "€", None, None, "$"],
        "Price text": [None, None, "On request", "$3.00 | $4.00", None],
        "Weight": [1.2, 0.8, 2, None, None],
        "Weight unit": ["kg", "kg", "kg", None, None],
        "Added": [datetime(2024, 3, 14), datetime(2024, 5, 20), None, None, None],
        "Added text": [None, None, "Soon", None, None],
        "Size": ["S | M", "40", "L", None, None],
        "Boils in": [None, None, None, 1.5, 2],
        "Boils in unit": [None, None, None, "hours", "hours"],
    }
    assert cli("export", "--typed", "--out", "a.csv")[0] == cli("export", "--entities", "--out", "a.ttl")[0] == 2


def test_entities_have_a_row_each_and_the_first_site_wins(cli):
    publish(Home.locate(), "league", LEAGUE)
    publish(Home.locate(), "wiki", WIKI)

    def export(*sites):
        assert cli("export", "--entities", "--out", "players.parquet", *sites)[0] == 0
        return pq.read_table("players.parquet").drop_columns("entity").to_pylist()

    rows = export()
    assert len(rows) == 7
    assert rows[0] == {
        **{"subject": "Tove Aldan", "sites": ["league", "wiki"], "birthDate": date(1990, 1, 20), "weight": 200},
        **{"weight unit": "lbs", "club": "Gulls", "role": "Guard", "Rank": 1, "Captain": "No", "Married": "No"},
    }
    assert (rows[-1]["weight"], rows[-1]["weight unit"]) == (154.324, "lbs")
    assert export("--site", "wiki", "--site", "league")[0]["club"] == "Herons"
    assert [row["sites"] for row in export("--site", "wiki")] == [["wiki"]] * 6


def test_bits_are_not_exported_as_bytes(cli):
    sizes = ["8 GB", "4 GB", "16 Gb", "512 MB"]
    publish(Home.locate(), "chips", {str(n): (f"Chip {n}", {"Memory": size}) for n, size in enumerate(sizes)})
    assert cli("export", "--wide", "--typed", "--out", "chips.parquet")[0] == 0
    rows = pq.read_table("chips.parquet").to_pylist()
    assert [(row["Memory"], row["Memory unit"]) for row in rows] == [(8, "GB"), (4, "GB"), (16, "Gb"), (0.512, "GB")]


def test_entities_keep_their_columns_in_order_and_word_stock_alike(cli):
    publish(
        Home.locate(), "a", {"k": ("Kettle", {"Wood": "Oak", "In stock": "In stock"}), "p": ("Pan", {"Wood": "Ash"})}
    )
    publish(Home.locate(), "b", {"m": ("Mug", {"Availability": "Sold out", "Base": "Flat"})})
    assert cli("export", "--entities", "--out", "things.parquet")[0] == 0
    table = pq.read_table("things.parquet")
    assert table.column_names[3:] == ["availability", "Base", "Wood"]
    assert table["availability"].to_pylist() == ["InStock", None, "OutOfStock"]
