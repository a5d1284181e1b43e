"""The site file's `fields`, `subject` and `predicates.drop` through whole runs, and the commands that write them."""

import shutil

import pytest
from typer.testing import CliRunner

from openceres.cli.main import app
from openceres.errors import HeldBackError, InputError
from openceres.kb.rollback import roll_back
from openceres.pipeline.runner import run_site
from openceres.site.file import load_site
from openceres.site.home import Home
from openceres.store.actions import list_actions
from openceres.store.runs import RunOptions
from tests.support import library

pytestmark = pytest.mark.slow

BOOKS = range(8)


def write_books(folder, redesigned=False, copies=0):
    """The shelf and the number of copies have no label, and on page 0 the copies equal the loans."""
    folder.mkdir(exist_ok=True)
    for n in BOOKS:
        bare = f"<p class='shelf'>Room {n}B</p><p class='copies'>{n + 3 + copies}</p><p class='loans'>{n * 7 + 3}</p>"
        if redesigned:
            bare = f"<div><span>Room {n}B</span></div><dl><dd><em>{n + 3 + copies}</em></dd></dl>"
        (folder / f"{n}.html").write_text(library.page(n, redesigned=redesigned).replace("</main>", f"{bare}</main>"))
    return folder


def values(home, predicate):
    query = f"SELECT object FROM current_triples WHERE predicate = '{predicate}' AND basis = 'taught' ORDER BY page"
    return [row["object"] for row in library.rows(home, query)]


def rerun(home, **options):
    return run_site(home, load_site(home, "books"), RunOptions(**options))


def cli(home, *arguments):
    return CliRunner().invoke(app, [*arguments, "--home", str(home.root)], catch_exceptions=False).output


@pytest.fixture(scope="module")
def _published(tmp_path_factory, _gates_in_this_process):
    home = Home(tmp_path_factory.mktemp("taught"))
    home.sites_dir.mkdir()
    settings = "render: false\nextract: {bare_values: false}\n"
    home.site_path("books").write_text(f"# Our library.\nsource: pages  # saved by hand\n{settings}")
    write_books(home.root / "pages")
    rerun(home)
    return home


@pytest.fixture
def books(_published, home):
    shutil.copytree(_published.root, home.root)
    return home


def test_teach_shows_the_effect_saves_it_and_it_outlives_a_redesign(books):
    shown = cli(books, "teach", "--site", "books", "--page", "1.html", "--field", "Copies", "--value", "4")
    assert "found on 8 of 8 pages" in shown and "10" in shown
    cli(books, "teach", "--site", "books", "--page", "2.html", "--subject", "room 2b")
    assert books.site_path("books").read_text().startswith("# Our library.\nsource: pages  # saved by hand\n")
    assert [action.what for action in list_actions(books.store, "books", 9)][1] == 'Taught the field "Copies"'
    assert not rerun(books, reextract=True).ran("train")
    assert values(books, "Copies") == [str(n + 3) for n in BOOKS]
    told = cli(books, "site", "show", "books")
    assert "p.shelf; if plain (taught)" in told and "p.copies" in told and "after its label" in told

    # The example's page no longer shows the example.
    write_books(books.root / "pages", copies=20)
    rerun(books)
    write_books(books.root / "pages", redesigned=True, copies=20)
    assert "was found again" in " ".join(rerun(books).stages["extract"].notices)
    assert values(books, "Copies") == [str(n + 23) for n in BOOKS]
    assert {subject for subject, _, _ in library.current_facts(books)} == {f"Room {n}B" for n in BOOKS}


def test_a_doubtful_example_is_explained_and_saves_nothing(books):
    before, teach = books.site_path("books").read_text(), ["teach", "--site", "books", "--field", "Loans"]
    for page, value, words in [
        ("0.html", "Room 9C", 'is not on 0.html. Did you mean "Room 0B"'),
        ("9.html", "3", "no one stored page 9.html"),
        ("0.html", "3", r"(?s)could mean 2 slots.*1\. .*p\.copies.*2\. .*p\.loans"),
    ]:
        with pytest.raises(InputError, match=words):
            cli(books, *teach, "--page", page, "--value", value)
    assert books.site_path("books").read_text() == before
    cli(books, *teach, "--page", "0.html", "--value", "3", "--choice", "2")
    with books.site_path("books").open("a") as file:
        file.write("  Copies: {examples: {0.html: 3}}\n  Nothing: {examples: {0.html: 3.80}}\n")
    copies, nothing = rerun(books).stages["extract"].notices
    assert '"Copies" could mean two slots' in copies and '"3.80" is not on 0.html' in nothing
    assert values(books, "Copies") == []
    assert values(books, "Loans") == [str(n * 7 + 3) for n in BOOKS]


def test_rules_are_no_loss_to_the_gate_but_a_selector_that_stops_matching_is(books):
    with books.site_path("books").open("a") as file:
        file.write("fields: {Pages: {css: p.shelf}}\n")
        file.write("predicates: {drop: [Author, {label: Price, value: '\\$1[2-8].*'}, {section: Nowhere}]}\n")
    rerun(books)
    facts = library.current_facts(books)
    assert {(p, o) for _, p, o in facts if p in ("Author", "Price")} == {("Price", "$19.50")}
    assert {o for _, p, o in facts if p == "Pages"} == {f"Room {n}B" for n in BOOKS}
    pages = sorted((books.root / "pages").iterdir())
    for page in pages[:3]:
        page.write_text(page.read_text().replace("<p class='shelf'>Room", "<p>Lent"))
    assert rerun(books).status == "published"
    for page in pages[3:]:
        page.write_text(page.read_text().replace("'shelf'", "'room'"))
    with pytest.raises(HeldBackError, match=r'"Pages" has the selector p\.shelf, which matches nothing on 5 of 5'):
        rerun(books)


@pytest.mark.parametrize(
    ("correction", "price"),
    [
        ("predicates: {rename: {Price: Cost}}", (library.book(0)[0], "Cost")),
        ("predicates: {rename: {Price: Pages, Pages: Price}}", (library.book(0)[0], "Pages")),
        ("subject: {css: p.shelf}", ("Room 0B", "Price")),
    ],
)
def test_a_correction_of_names_keeps_ids_and_history_and_is_no_change(books, correction, price):
    page = books.root / "pages" / "0.html"

    def reprice(old, new):
        page.write_text(page.read_text().replace(old, new))
        return rerun(books)

    def history():
        return library.rows(books, "SELECT id, object, first_seen, retired_at FROM triples ORDER BY id")

    def changes(since):
        return library.rows(books, f"SELECT subject, predicate, old_object, new_object FROM changes_since('{since}')")

    start = library.rows(books, "FROM sites")[0]["published_at"]
    reprice("$12.50", "$13.00")
    before, facts, since = history(), library.current_facts(books), library.rows(books, "FROM sites")[0]["published_at"]
    with books.site_path("books").open("a") as file:
        file.write(f"{correction}\n")
    assert rerun(books).status == "published"
    assert (history(), changes(since)) == (before, [])
    assert [tuple(row.values()) for row in changes(start)] == [(*price, "$12.50", "$13.00")]

    roll_back(books, "books")
    assert (history(), library.current_facts(books)) == (before, facts)
    rerun(books)
    # The first price comes back under its first id.
    reprice("$13.00", "$12.50")
    assert ([row["id"] for row in history()], changes(start)) == ([row["id"] for row in before], [])


def test_a_rule_given_before_the_first_run_tells_labels_apart_on_every_page(home, tmp_path):
    pages = library.write_pages(tmp_path / "pages", range(8), changes={"Category": "Novel"})
    for n in range(4):
        (pages / f"{n}.html").write_text(library.page(n, {"Category": "Novel", "category": f"Shelf {n}"}))
    for n in (0, 7):
        library.run(home, pages, predicates={"drop": ["category"]})
        query = "SELECT predicate, count(*) AS facts FROM current_triples WHERE predicate ILIKE 'category' GROUP BY ALL"
        assert library.rows(home, query) == [{"predicate": "Category", "facts": 8}]
        (pages / f"{n}.html").write_text((pages / f"{n}.html").read_text() + " ")
