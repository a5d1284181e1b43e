import pytest

from openceres.page.document import parse_page
from openceres.page.fact import Fact
from openceres.pipeline.extraction import SiteExtractor
from openceres.pipeline.stages.drift import Published, lost_labels
from tests.support import library

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("body", "found", "lost"),
    [
        ("<b>Price</b><i>$12.50</i>", [("Price", "$12.50")], set()),
        ("<b>Price</b><i>$12.50</i>", [], {"Price"}),
        ("<b>Cost</b><i>$12.50</i>", [], {"Price"}),
        ("<b>Cost</b><i>$12.50</i>", [("Cost", "$12.50")], set()),
        ("<b>Price</b><i>$9.00</i><s>$12.50</s>", [("Price", "$9.00")], set()),
        ("<b>Price</b><i>$12.50 net</i>", [("Price", "$12.50 net")], set()),
        ("<p>Sold out</p>", [], set()),
    ],
    ids=["found", "missed", "missed under a new label", "relabelled", "changed", "extended", "removed"],
)
def test_a_fact_is_lost_only_if_the_page_still_shows_it(body, found, lost):
    facts = [Fact("Book", label, value, 1, "/html") for label, value in found]
    assert lost_labels(parse_page(body.encode()), [Published("Book", "Price", "$12.50")], facts) == lost


def test_a_subject_taken_from_the_wrong_place_is_a_misfit():
    page = parse_page(b"<title>Book | Stacks</title><h1>Stacks</h1><h2>Book</h2><b>Price</b><i>$1</i>")
    assert lost_labels(page, [Published("Book", "Price", "$1")], [Fact("Stacks", "Price", "$1", 1, "/")]) == {
        "the subject"
    }


def test_pages_of_a_new_template_are_learned_once(home, folder, first_run):
    assert (
        "new template"
        in library.run(home, library.write_pages(folder, range(8, 12), redesigned=True)).stages["render"].summary
    )
    assert library.current_facts(home) == library.expected_facts(range(12))
    assert not library.run(home, library.write_pages(folder, range(8, 14), redesigned=True, token="a")).ran("render")
    assert library.current_facts(home) == library.expected_facts(range(14))


def test_a_site_that_outgrew_its_sample_is_learned_again(home, folder, first_run):
    record = library.run(home, library.write_pages(folder, range(16)))
    assert "learned from only 8 pages" in record.stages["render"].summary


def test_relearning_on_request_keeps_the_facts(home, folder, first_run):
    record = library.run(home, folder, options={"relearn": True})
    assert (record.ran("train"), record.status) == (True, "unchanged")


def test_with_no_browser_the_run_warns_and_goes_on(home, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("OPENCERES_BROWSER", raising=False)
    record = library.run(home, folder, render=True)
    assert "install" in record.stages["render"].notices[0].lower()
    assert library.current_facts(home) == library.expected_facts(range(8))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pages", "verdict"), [(1, "fits the 1 changed page tried, but fails on 1 page"), (2, "model fails on 2 pages")]
)
def test_a_model_that_crashes_does_not_fit(home, folder, first_run, monkeypatch, pages, verdict):
    def crash_on_some(extractor, page):
        return {}["slot"] if page.name < f"{pages}.html" else facts(extractor, page)

    facts = SiteExtractor.facts
    monkeypatch.setattr(SiteExtractor, "facts", crash_on_some)
    library.write_pages(folder, range(2), token="new")
    record = library.run(home, folder)
    assert f"{verdict} (KeyError: 'slot')" in record.stages["render"].summary
    assert record.ran("train") == (pages == 2)
