import duckdb
import pytest

from openceres.errors import HeldBackError, InputError
from openceres.pipeline import steps
from openceres.site.file import add_site, make_site
from tests.support import library


def check(home, record, expect):
    add_site(home, make_site("books", {"source": "pages", "expect": expect}))
    return steps.check_gate(home, "books", record.run_id, "extract")


def test_values_that_are_as_expected_pass(home, first_run):
    expect = {
        "price:": {"fill": 1, "type": "number", "min": 0, "max": 19, "mostly": 0.8},
        "Published": {"type": "date"},
        "Translator": {"fill": 0, "type": "text"},
    }
    observed = {result.name: result.observed for result in check(home, first_run, expect).checks}
    assert (observed["expect.price:.fill"], observed["expect.price:.max"]) == (1, 7 / 8)


@pytest.mark.parametrize(
    ("expect", "words"),
    [
        ({"Price": {"min": 13}}, r'not below 13: expected at least 1, saw 0.875 \(1 of 8 fail, such as "\$12.50" on 0'),
        ({"Author": {"type": "number"}}, r"(?s)that are numbers: .*saw 0 .*set expect.Author.type in"),
        ({"Pages": {"fill": 0.9}}, r'saw 0.75 \(2 of 8 have none, such as the page "The Amber Harbour" on 0.html'),
        ({"Prize": {"type": "number"}}, 'Did you mean "Price"'),
    ],
)
def test_an_unmet_expectation_holds_the_run_and_names_a_page(home, first_run, expect, words):
    with duckdb.connect(home.store.local_copy(first_run.file_key("extract"))) as db:
        db.execute("DELETE FROM facts WHERE label = 'Pages' AND page < '2'")
    with pytest.raises(HeldBackError, match=words):
        check(home, first_run, expect)


def test_it_holds_a_first_run_which_can_be_accepted(home, folder):
    settings = {"method": "colon", "expect": {"Price": {"max": 15}}}
    with pytest.raises(HeldBackError, match="not above 15"):
        library.run(home, folder, **settings)
    assert library.run(home, folder, options={"accept_held": True}, **settings).status == "published"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"min": 5, "max": 1}, "min is above max"),
        ({"fill": 95}, "less than or equal to 1"),
        ({"type": "date", "min": 0}, "bound numbers"),
        ({"fil": 1}, "unknown key"),
    ],
)
def test_a_mistake_in_the_site_file_is_named(given, words):
    with pytest.raises(InputError, match=f"expect.Price.*{words}"):
        make_site("books", {"source": "pages", "expect": {"Price": given}})
