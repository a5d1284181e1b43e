import csv
import zipfile
from datetime import date

import pytest

from demo.sites import counterspace, write_site
from openceres.pipeline.stages import extract
from openceres.report.inspection import RunView
from openceres.site.home import Home
from openceres.store.runs import LEARNING_STAGES
from tests.support import library

pytestmark = pytest.mark.slow

TIMELESS = "SELECT * EXCLUDE (first_seen, last_seen) FROM triples"


def write_seeds(path, numbers):
    with path.open("w") as file:
        rows = [(title, "writer", values["Author"]) for title, values in map(library.book, numbers)]
        csv.writer(file).writerows([("subject", "predicate", "object"), *rows])
    return str(path)


def relations(home, site):
    rows = library.rows(home, f"SELECT DISTINCT predicate, relation FROM current_triples WHERE site = '{site}'")
    return {row["predicate"]: row["relation"] for row in rows if row["relation"] == "writer"}


def test_a_fact_has_its_typed_reading_and_its_provenance(home, first_run):
    facts = {row["predicate"]: row for row in library.rows(home, "FROM triples WHERE page = '0.html'")}
    assert list(facts) == list(library.book(0)[1])
    assert (facts["Price"]["number"], facts["Published"]["date"]) == (12.5, date(1990, 1, 13))
    assert facts["Price"]["unit"]
    assert (facts["Author"]["number"], facts["Author"]["item"], facts["Author"]["retired_at"]) == (None, None, None)
    view = RunView(home, "books", first_run.run_id)
    author = view.facts("0.html")[0]
    page = view.stored_page(author["snapshot"])
    found = [page.root.xpath(author[column])[0].text for column in ("subject_xpath", "label_xpath", "xpath")]
    assert found == [author["subject"], "Author:", author["object"]]
    assert author["origin"] in ("layout", "propagation")


def test_a_run_can_be_viewed_from_the_store(home, folder, first_run):
    (folder / "0.html").write_text(library.page(0, {"Price": "$9.99"}))
    (folder / "cover.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    record = library.run(home, folder)
    view = RunView(home, "books", record.run_id)
    assert view.record.funnel == {"pages": 8, "triples": 40, "facts": 40}
    assert [[row["object"] for row in view.delta(change)] for change in ("added", "retired")] == [["$9.99"], ["$12.50"]]
    assert [(row["page"], row["outcome"]) for row in view.failed_pages()] == [("cover.png", "skipped")]
    assert [(row["page"], row["facts"], row["total"]) for row in view.pages(1, 1)] == [("1.html", 5, 8)]
    assert {(row["fill_rate"], row["is_new"]) for row in view.predicates()} == {(1, False)}


def test_the_site_file_has_the_last_word_without_relearning_or_being_held(home, folder, first_run):
    rules = {"drop": ["pages", "PRICE:", "Published"], "rename": {"Author": "By"}, "relations": {"By": "writer"}}
    record = library.run(home, folder, predicates=rules)
    assert not record.ran("render")
    assert {predicate for _, predicate, _ in library.current_facts(home)} == {"By", "Publisher"}
    assert relations(home, "books") == {"By": "writer"}


def test_the_threshold_is_the_sites(home, folder, first_run):
    library.run(home, folder, method="colon", threshold=0)
    assert library.current_facts(home) == library.expected_facts(range(8))
    library.run(home, folder, threshold=1, gates={"min_triples": None})
    assert library.current_facts(home) == set()


def test_new_seeds_are_learned_from_and_then_serve_other_sites(home, folder, first_run, tmp_path):
    record = library.run(home, folder, seeds=write_seeds(tmp_path / "seeds.csv", range(4)))
    assert "the seeds" in record.stages["render"].summary
    assert (relations(home, "books"), record.stages["publish"].counts["added"]) == ({"Author": "writer"}, 0)
    assert RunView(home, "books", record.run_id).facts("0.html")[0]["origin"] == "seed"
    german = tmp_path / "german"
    german.mkdir()
    for n in range(2, 8):
        (german / f"{n}.html").write_text(library.page(n, redesigned=True).replace("Author", "Verfasst von"))
    for site, borrows in (("buecher", True), ("apart", False)):
        run_id = library.run(home, german, site, kb_seeds=borrows).run_id
        origins = {fact["origin"] for fact in RunView(home, site, run_id).facts("2.html")}
        assert ("seed" in origins) == borrows
    assert relations(home, "buecher") == {"Verfasst von": "writer"}


def test_the_few_pages_that_the_seeds_know_get_into_the_sample(home, tmp_path):
    folder = library.write_pages(tmp_path / "many", range(400))
    known = range(395, 400)
    record = library.run(home, folder, method="colon", seeds=write_seeds(tmp_path / "seeds.csv", known))
    with RunView(home, "books", record.run_id).connect("render") as db:
        sample = {page for (page,) in db.execute("SELECT page FROM sample").fetchall()}
    assert len(sample) == 60
    assert sample >= {f"{n}.html" for n in known}
    assert library.current_facts(home) == library.expected_facts(range(400))


def test_neither_file_order_nor_workers_change_a_row(home, folder, first_run, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "pages.zip", "w") as archive:
        for page in sorted(folder.iterdir(), reverse=True):
            archive.write(page, page.name)
    monkeypatch.setenv("OPENCERES_WORKERS", "3")
    monkeypatch.setattr(extract, "PAGES_PER_WORKER", 1)
    monkeypatch.setattr(extract, "_BATCH_PAGES", 2)
    other = Home.locate(tmp_path / "other")
    library.run(other, tmp_path / "pages.zip")
    assert library.rows(other, TIMELESS) == library.rows(home, TIMELESS)


def test_one_bad_page_is_counted_and_keeps_its_facts(home, folder, first_run):
    (folder / "0.html").write_text("<h1>Deep</h1>" + "<div>" * 3000 + "text")
    record = library.run(home, folder)
    [failed] = RunView(home, "books", record.run_id).failed_pages()
    assert (failed["page"], failed["outcome"]) == ("0.html", "failed")
    assert "nested" in failed["reason"]
    assert library.current_facts(home) == library.expected_facts(range(8))


@pytest.mark.parametrize(("kind", "items", "details"), [("auto", 18, 40), ("list", 18, 0)])
def test_each_page_goes_to_the_extractor_of_its_kind(home, folder, kind, items, details):
    record = library.run(home, write_site(counterspace(), folder), kind=kind)
    counts = (
        "SELECT count(*) FILTER (predicate = 'product_name') AS a, count(*) FILTER (item IS NULL) AS b FROM triples"
    )
    assert library.rows(home, counts) == [{"a": items, "b": details}]
    assert any(map(record.ran, LEARNING_STAGES)) == bool(details)


def test_a_site_of_list_pages_skips_learning_and_takes_selectors(home, tmp_path):
    folder = tmp_path / "lists"
    write_site({name: text for name, text in counterspace().items() if name.startswith("guides/")}, folder)
    assert not library.run(home, folder).ran("render")
    assert library.run(home, folder).stages["extract"].counts["extracted"] == 0


def test_kind_list_on_other_pages_publishes_no_item_and_says_so(home, folder):
    record = library.run(home, folder, kind="list")
    assert library.current_facts(home, "books") == set()
    assert "No page is a product list" in record.stages["extract"].notices[0]
