import csv
from datetime import timedelta

import pytest
from pyoxigraph import RdfFormat, parse

import openceres
from openceres.kb.moments import start_of
from openceres.pipeline.runner import Watcher, run_site
from openceres.report.changes import changes_of
from openceres.report.inspection import RunView
from openceres.report.standalone import report_html
from openceres.site.file import make_site
from openceres.site.home import Home
from openceres.store.base import utc_now
from openceres.store.runs import list_runs
from tests.support import library
from tests.support.catalogues import publish

pytestmark = pytest.mark.slow

KETTLE = ("Wren Kettle", {"Price": "$40.00", "Colour": ["Red", "Blue"], "Weight": "1.2 kg"})
TOASTER = ("Gull Toaster", {"Price": "$25.00", "Weight": "2 kg"})


@pytest.fixture
def shop(tmp_path):
    return Home.locate(tmp_path / "shop")


def changes(home, since):
    rows = openceres.changes(since, home=home.root).to_pylist()
    return [(row["subject"], row["predicate"], row["change"], row["old_object"], row["new_object"]) for row in rows]


def test_old_and_new_stand_side_by_side_with_the_largest_change_first(shop):
    publish(shop, "shop", {"k": KETTLE, "t": TOASTER, "x": ("Tern Mixer", {"Price": "$90.00"})})
    moment = utc_now()
    kettle = ("Wren Kettle", {"Price": "$44.00", "Colour": ["Red", "Green", "White"], "Weight": "1.2 kg"})
    publish(shop, "shop", {"k": kettle, "t": ("Gull Toaster", TOASTER[1] | {"Price": "$12.50"})})
    assert changes(shop, moment) == [
        ("Gull Toaster", "Price", "changed", "$25.00", "$12.50"),
        ("Wren Kettle", "Price", "changed", "$40.00", "$44.00"),
        ("Wren Kettle", "Colour", "removed", "Blue", None),
        ("Tern Mixer", None, "removed", "Tern Mixer", None),
        ("Wren Kettle", "Colour", "added", None, "Green"),
        ("Wren Kettle", "Colour", "added", None, "White"),
    ]
    first = openceres.changes(moment, "shop", home=shop.root).to_pylist()[0]
    assert (first["page"], first["old_number"], first["new_number"]) == ("t", 25, 12.5)
    assert moment < first["changed_at"] < utc_now()
    assert changes(shop, utc_now()) == []
    assert {change for _, _, change, *_ in changes(shop, "2001-01-01")} == {"added"}


def test_a_sale_a_variant_a_review_and_whole_things_are_one_change_each(shop):
    def coat(sizes, reviews):
        variants = [{"variant": size, "SKU": f"C-{size}", "Price": price} for size, price in sizes.items()]
        return "Arden Coat", {
            "Colour": "Red",
            "variants": variants,
            "Reviews": [{"By": by, "Stars": "4"} for by in reviews],
        }

    publish(shop, "shop", {"c": coat({"M": "$40", "L": "$40", "XL": "$42"}, ["Ann"]), "k": KETTLE, "t": TOASTER})
    moment = utc_now()
    on_sale = "Gull Toaster", {"Sale price": "$20.00", "Weight": "2 kg"}
    pan = "Tern Pan", {"Price": "$9", "Weight": "1 kg", "Reviews": [{"By": "Cy"}]}
    publish(shop, "shop", {"c": coat({"S": "$38", "M": "$40", "L": "$44"}, ["Bo", "Ann"]), "t": on_sale, "p": pan})
    rows = openceres.changes(moment, home=shop.root).to_pylist()
    told = ("subject", "record_name", "predicate", "relation", "change", "old_object", "new_object")
    assert [tuple(map(row.get, told)) for row in rows] == [
        ("Gull Toaster", None, "Sale price", "price", "changed", "$25.00", "$20.00"),
        ("Arden Coat", "L", "Price", "price", "changed", "$40", "$44"),
        ("Arden Coat", "XL", None, None, "removed", "XL", None),
        ("Wren Kettle", None, None, None, "removed", "Wren Kettle", None),
        ("Arden Coat", "S", None, None, "added", None, "S"),
        ("Arden Coat", "Bo", None, None, "added", None, "Bo"),
        ("Tern Pan", None, None, None, "added", None, "Tern Pan"),
    ]
    assert rows[1]["record"] == 3


@pytest.mark.parametrize("has_title", [False, True])
def test_a_renamed_thing_is_one_change(shop, has_title):
    def page(name):
        return {"k": (name, KETTLE[1] | ({"Title": name} if has_title else {}))}

    publish(shop, "shop", page("Wren Kettle"))
    moment = utc_now()
    publish(shop, "shop", page("Wren Kettle II"))
    predicate = "Title" if has_title else "name"
    assert changes(shop, moment) == [("Wren Kettle II", predicate, "changed", "Wren Kettle", "Wren Kettle II")]


def test_a_value_that_went_and_came_back_counts_from_where_it_stood(shop):
    moments = []
    for price in ("$1.00", "$2.00", "$1.00"):
        publish(shop, "shop", {"k": ("Kettle", {"Price": price})})
        moments.append(utc_now())
    assert changes(shop, moments[0]) == []
    assert changes(shop, moments[1]) == [("Kettle", "Price", "changed", "$2.00", "$1.00")]


def test_an_item_is_followed_by_its_link_to_another_page_or_name(shop):
    def card(name, link, price):
        return name, {"url": f"https://shop.test/{link}", "Price": price}

    publish(shop, "shop", {"1": [card("Kettle", "k", "$4"), card("Mixer", "m", "$9")], "2": [card("Pan", "p", "$3")]})
    moment = utc_now()
    publish(shop, "shop", {"1": [card("Wok", "p", "$3"), card("Kettle", "k", "$4")], "2": [card("Mixer", "m", "$8")]})
    assert changes(shop, moment) == [
        ("Mixer", "Price", "changed", "$9", "$8"),
        ("Wok", "name", "changed", "Pan", "Wok"),
    ]


def test_the_command_prints_changes_and_writes_them_in_every_format(shop, cli, tmp_path):
    publish(shop, "shop", {"k": KETTLE})
    since = ["changes", "--home", str(shop.root), "--since", utc_now().isoformat()]
    publish(shop, "shop", {"k": ("Wren Kettle", KETTLE[1] | {"Price": "$44.00"})})
    assert "changed\t$40.00\t$44.00\t40.0\t44.0" in cli(*since, "--site", "shop")[1]
    for extension in ("jsonl", "csv", "tsv", "parquet", "xlsx", "nt", "ttl"):
        assert "Wrote 1 row" in cli(*since, "--out", f"out.{extension}")[2]
    assert next(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))["old_object"] == "$40.00"
    told = {quad.predicate.value: quad.object.value for quad in parse(path="out.ttl", format=RdfFormat.TURTLE)}
    assert told["urn:openceres:change:new_object"] == "$44.00"
    assert cli(*since, "--site", "other")[0] == cli(*since[:-1], "30/06/2025")[0] == 2


def test_since_takes_days_and_spans():
    assert start_of("Yesterday") == start_of(utc_now().date() - timedelta(days=1))
    assert start_of("2025-06-30").isoformat() == start_of("2025-06-30 02:00+02:00").isoformat() == "2025-06-30T00:00:00"
    for span in ("48h", "2d", "2 days ago"):
        assert round((utc_now() - start_of(span)) / timedelta(hours=1)) == 48


def test_a_run_shows_its_changes_whether_it_was_published_or_held(home, folder, first_run):
    assert changes_of(RunView(home, "books", first_run.run_id), 10) is None
    (folder / "0.html").write_text(library.page(0, {"Price": "$10.00"}))
    (folder / "1.html").write_text(library.page(1).replace(library.book(1)[0], "The Second Edition"))
    with pytest.raises(openceres.HeldBackError):
        library.run(home, folder, expect={"Price": {"min": 11}})
    published = library.run(home, folder)
    assert published.stages["publish"].counts["values_changed"] == 2
    for record in list_runs(home.store, "books", 2):
        run = RunView(home, "books", record.run_id)
        assert [row["new_object"] for row in changes_of(run, 10).slice.rows] == ["$10.00", "The Second Edition"]
        assert "-20.0%" in report_html(run, ["0.html"])


def test_a_copy_that_was_synced_during_a_run_finds_that_runs_changes(home, folder, first_run):
    (folder / "0.html").write_text(library.page(0, {"Price": "$10.00"}))

    class Syncing(Watcher):
        def finished(self, stage, outcome):
            if stage == "extract":
                self.at = utc_now()

    sync = Syncing()
    run_site(home, make_site("books", {"source": str(folder), "render": False}), watcher=sync)
    [change] = library.rows(home, f"FROM changes_since('{sync.at}')")
    assert (change["new_object"], change["changed_at"] > sync.at) == ("$10.00", True)
    assert library.current_facts(home, as_of=sync.at) == library.expected_facts(range(8))
