"""The library gives the rows that a run publishes for the same pages."""

import pytest

import openceres
from demo.sites import kinokompass, write_site
from openceres.site.file import add_site, make_site
from tests.support import library

pytestmark = pytest.mark.slow


def book(n):
    changes = {
        "Published": f"{4 + 3 * n:02}/03/2021",
        "Weight": "1,250 kg" if n == 0 else f"{n},5 kg",
        "Shelf": f"{2134 + 9_000 * n:05}",
        "In stock": ["Yes", "No"][n % 2],
    }
    rows = "".join(
        f"<tr><td>{binding}</td><td>{1990 + n + k}</td><td>${9 + n + 3 * k}.25</td></tr>"
        for k, binding in enumerate(["Paperback", "Hardback", "Large print", "Pocket"][: 3 + n % 2])
    )
    head = "<thead><tr><th>Binding</th><th>Year</th><th>Price</th></tr></thead>"
    return library.page(n, changes).replace("</main>", f"<h2>Editions</h2><table>{head}{rows}</table></main>")


@pytest.fixture
def books(tmp_path):
    return write_site({f"{n}.html": book(n) for n in range(8)}, tmp_path / "books")


def assert_agrees(wrapper, home, folder):
    pages = [wrapper.extract(path) for path in sorted(folder.glob("*.html"))]
    tables = {
        "current_triples": [row for page in pages for row in page.facts + page.items],
        "current_records": [row for page in pages for row in page.records],
    }
    assert tables["current_triples"]
    for table, rows in tables.items():
        published = library.rows(home, f"SELECT {', '.join(rows[0]) if rows else '*'} FROM {table}")
        assert sorted(rows, key=str) == sorted(published, key=str)
    return pages


def test_on_values_that_only_their_slot_can_settle(home, books):
    library.run(home, books)
    pages = assert_agrees(openceres.learn(books.iterdir()), home, books)
    assert pages[0].records and 1.25 in [fact["number"] for fact in pages[0].facts]


def test_on_a_demo_site(home, tmp_path):
    folder = write_site(kinokompass(), tmp_path / "site") / "film"
    library.run(home, folder)
    assert_agrees(openceres.learn(folder.iterdir()), home, folder)


def test_a_sites_wrapper_has_its_corrections_also_when_saved(home, books, tmp_path):
    settings = {
        "predicates": {"drop": ["Pages"], "rename": {"Author": "Writer"}, "relations": {"Shelf": "location"}},
        "fields": {"Window title": {"css": "title"}},
        "extract": {"records": False},
    }
    add_site(home, make_site("books", {"source": str(books), **settings}))
    with pytest.raises(openceres.InputError, match="published nothing yet"):
        openceres.load(site="books", home=home.root)
    library.run(home, books, **settings)
    wrapper = openceres.load(site="books", home=home.root)
    predicates = {fact["predicate"] for fact in assert_agrees(wrapper, home, books)[0].facts}
    assert {"Writer", "Window title"} <= predicates and "Pages" not in predicates
    wrapper.save(tmp_path / "books.json")
    assert_agrees(openceres.load(tmp_path / "books.json"), home, books)
