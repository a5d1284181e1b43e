"""`openceres review` through whole runs."""

import shutil

import pytest
from typer.testing import CliRunner

import openceres
from openceres.cli.main import app
from openceres.errors import InputError
from openceres.site.home import Home
from tests.support import library
from tests.support.reviewing import SETTINGS, add_books, ids, published, rerun, write_books

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def _published(tmp_path_factory, _gates_in_this_process):
    add_books(home := Home(tmp_path_factory.mktemp("reviewed")))
    rerun(home)
    return home


@pytest.fixture(scope="module")
def named(_published):
    return ids(_published)


@pytest.fixture
def books(_published, home):
    shutil.copytree(_published.root, home.root)
    return home


def review(home, *arguments):
    command = ["review", "--site", "books", "--home", str(home.root), *map(str, arguments)]
    return CliRunner().invoke(app, command, catch_exceptions=False).output


def apply(home, named, *lines, options=(), encoding="utf-8"):
    """A line has the part's title in braces."""
    (sheet := home.root / "sheet.txt").write_text("\r\n".join(lines).format_map(named), encoding=encoding)
    return review(home, "--apply", sheet, *options)


def test_a_sheet_as_it_was_written_changes_nothing(books):
    review(books, "--out", sheet := books.root / "sheet.txt")
    assert "# Publisher · 8 of 8 pages" in sheet.read_text() and sheet.read_text() == review(books)
    assert review(books, "--apply", sheet) == "The sheet changes nothing.\n"
    assert books.site_path("books").read_text() == SETTINGS


def test_all_answers_take_one_run_and_outlive_a_redesign(books, named):
    lines = [
        "drop {Publisher}  # Who reads that?",
        "Keep {Pages} name = “Page count”, relation=numberOfPages",
        "keep {Subjects} split",
        "keep {Recommended for moods} name=Mood",
        "keep {Last loans}",
        "keep {Room} name=Shelf",
    ]
    assert "Pages → Page count" in apply(books, named, *lines, options=["--dry-run"], encoding="utf-16")
    assert books.site_path("books").read_text() == SETTINGS
    assert "Saved in" in apply(books, named, *lines)
    assert books.site_path("books").read_text().startswith(SETTINGS)
    assert not rerun(books, reextract=True).ran("train")
    facts = [
        ("Author", "Ines Valdane"),
        *[("Mood", mood) for mood in ("calm", "droll", "tense")],
        *[("Page count", "211"), ("Price", "$12.50"), ("Published", "1990-01-13"), ("Shelf", "Room-0B")],
        *[("Subjects", "calm seas"), ("Subjects", "tense ports")],
    ]
    assert published(books) == facts
    assert len(published(books, view="current_records")) == 6
    [mood] = library.rows(books, "SELECT DISTINCT basis FROM current_triples WHERE predicate = 'Mood'")
    assert mood == {"basis": "label"}
    page = openceres.load(site="books", home=books.root).extract(books.root / "pages/0.html")
    assert sorted((fact["predicate"], fact["object"]) for fact in page.facts) == facts
    assert apply(books, named, *lines) == "The sheet changes nothing.\n"

    write_books(books.root / "pages", redesigned=True)
    assert rerun(books).ran("train")
    assert published(books) == facts


def test_each_answer_can_be_taken_back_with_the_same_sheet(books, named):
    before = published(books)
    apply(books, named, "drop {Publisher}", "keep {Recommended for moods}", "keep {Last loans}", "keep {Room} name=At")
    rerun(books)
    apply(books, named, "keep {Publisher}", "drop {Recommended for moods}", "drop {Last loans}", "drop {Room}")
    assert books.site_path("books").read_text() == SETTINGS
    rerun(books)
    assert published(books) == before and not published(books, view="current_records")


def test_one_of_two_fields_with_a_label_is_renamed_and_keeps_its_ids(books):
    def facts():
        rows = library.rows(books, "FROM current_triples UNION ALL BY NAME FROM current_records")
        return {row["id"]: (row["predicate"], row["record"] is None) for row in rows}

    taught = "fields: {loans: {rows: {0.html: {Author: Ines Valdane, For: 3 days}}}}\n"
    books.site_path("books").write_text(SETTINGS + taught)
    rerun(books)
    before = facts()
    rule = "predicates: {names: [{label: author, of: records, name: Borrower}]}"
    books.site_path("books").write_text(SETTINGS + taught + rule)
    assert rerun(books).stages["publish"].counts["added"] == 0
    assert facts() == {key: ("Borrower", False) if own == ("Author", False) else own for key, own in before.items()}
    assert ("Borrower", False) in facts().values()
    books.site_path("books").write_text(SETTINGS + taught)
    rerun(books)
    assert facts() == before


def test_a_field_that_the_sample_lacks_is_on_the_sheet(books, monkeypatch):
    monkeypatch.setattr("openceres.pipeline.teaching._SAMPLE_PAGES", 6)
    for n in range(8):
        page, prize = books.root / f"pages/{n}.html", f"<tr><th class=label>Prize {'ABCDE'[n % 5]}:<td class=value>Won"
        page.write_text(page.read_text().replace("</table>", prize * (n < 5) + "</table>"))
    rerun(books, relearn=True)
    assert review(books).count("# Prize") == 5


def test_a_taught_field_that_is_dropped_does_not_come_back_as_learned(books, named):
    apply(books, named, "keep {Subjects} split")
    apply(books, named, "drop {Subjects}")
    rerun(books)
    assert "Subjects" not in dict(published(books))


def test_a_part_becomes_the_subject_and_rows_become_values(books, named):
    apply(books, named, "subject {Room}", "keep {Last loans} owner=topic", "keep {Recommended for moods} join")
    rerun(books)
    assert {row["subject"] for row in library.rows(books, "FROM current_triples WHERE page = '0.html'")} == {"Room-0B"}
    assert {("Last loans", "Ines Valdane 3 days"), ("Recommended for moods", "calm tense droll")} < {*published(books)}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("kep {Pages}", "Did you mean keep?"),
        ("keep", "the id is missing"),
        ("keep 00000", "has no part 00000"),
        ("keep {Publisher}", "on line 2 too"),
        ("keep {Pages} nam=Leaves", "Did you mean name?"),
        ("keep {Pages} join split", "given twice"),
        ("keep {Pages} name=", "needs a text"),
        ("drop {Pages} name=Leaves", "takes nothing more"),
        ("drop {The subject}", "needs its subject"),
        ("keep {Room}", "give it a name"),
        ("keep {Pages} owner=record", "no rows"),
        ("keep {Room} label=Shelf mark", "no page that was tried shows a value"),
    ],
)
def test_a_bad_sheet_names_its_line_and_changes_nothing(books, named, line, words):
    with pytest.raises(InputError, match=rf"sheet.txt, line 3: .*{words}.* Nothing was changed"):
        apply(books, named, "# Mine", "drop {Publisher}", line)
    assert books.site_path("books").read_text() == SETTINGS
