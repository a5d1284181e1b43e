import pytest
from typer.testing import CliRunner

import openceres
from openceres.cli.main import app
from tests.support import library

PEOPLE = ["Ines Valdane", "Tomas Korrin", "Mei Abelow", "Oskar Quill", "Farid Orrick", "Lucia Thessaly"]
TOWNS = ["Leeds", "York", "Hull", "Bath", "Ely", "Wells"]


def supplier(n):
    values = {
        "Contact": PEOPLE[n],
        "Phone": f"0113 496 0{n}71",
        "Town": TOWNS[n],
    }
    rows = "".join(
        f'<tr><th class="label">{label}:</th><td class="value">{own}</td></tr>' for label, own in values.items()
    )
    name = f"{PEOPLE[n].split()[1]} Paper Mill"
    return (
        f'<title>{name} | Stacks</title><main><h1 class="title">{name}</h1><table class="facts">{rows}</table></main>'
    )


@pytest.fixture
def source(tmp_path):
    """Both kinds of page have the same markup."""
    library.write_pages(tmp_path / "site/books", range(8))
    (tmp_path / "site/suppliers").mkdir()
    for n in range(6):
        (tmp_path / f"site/suppliers/{n}.html").write_text(supplier(n))
    return tmp_path / "site"


def types(home):
    rows = library.rows(home, "SELECT page_type, count(DISTINCT page) AS pages FROM current_triples GROUP BY 1")
    return {row["page_type"]: row["pages"] for row in rows}


def test_types_can_be_renamed_and_left_out_without_a_hold(home, source):
    library.run(home, source)
    assert types(home) == {"book": 8, "supplier": 6}
    record = library.run(home, source, page_types={"keep": ["Mill", "boks"], "rename": {"supplier": "mill"}})
    assert types(home) == {"mill": 6}
    [notice] = record.stages["extract"].notices
    assert "no page type boks" in notice
    assert "Did you mean" in notice
    changes = library.rows(home, "SELECT DISTINCT page_type, change FROM changes_since(now() AT TIME ZONE 'UTC')")
    assert changes == []
    assert library.rows(home, "SELECT DISTINCT page_type FROM changes_since('2000-01-01')") == [{"page_type": "mill"}]


def test_a_name_outlives_a_redesign_that_would_give_another(home, source):
    library.run(home, source)
    declared = '<script type="application/ld+json">{{"@type": "Product", "name": "{}"}}</script></head>'
    for n in range(8):
        html = library.page(n, redesigned=True).replace("</head>", declared.format(library.book(n)[0]))
        (source / f"books/{n}.html").write_text(html)
    assert library.run(home, source).ran("train")
    assert types(home) == {"book": 8, "supplier": 6}


def test_a_site_is_shown_and_loaded_type_by_type(home, source):
    openceres.run(source, site="books", home=home.root, render=False, page_types={"rename": {"book": "title"}})
    shown = CliRunner().invoke(app, ["site", "show", "books", "--home", str(home.root)]).output
    places = [shown.index(text) for text in ("Page type title: 8 pages", "Publisher", "supplier: 6 pages", "Contact")]
    assert places == sorted(places)
    wrapper = openceres.load(site="books", home=home.root)
    assert [wrapper.extract(html).page_type for html in (library.page(20), supplier(0))] == ["title", "supplier"]


def test_a_tab_that_only_repeats_its_page_gives_nothing_until_they_differ(home, tmp_path):
    source = library.write_pages(tmp_path / "site", range(8))
    for n in range(3):
        (source / str(n)).mkdir()
        (source / f"{n}/reviews.html").write_text(library.page(n, {"Pages": None}))
    library.run(home, source)
    tabs = "SELECT page, count(DISTINCT entity) OVER (PARTITION BY subject) AS things FROM current_triples"
    assert [row for row in library.rows(home, tabs) if "reviews" in row["page"]] == []
    (source / "1.html").write_text(library.page(1, {"Publisher": None}))
    library.run(home, source)
    assert {(row["page"], row["things"]) for row in library.rows(home, tabs) if "reviews" in row["page"]} == {
        ("1/reviews.html", 1)
    }


def test_the_fullest_tab_stands_for_an_address_without_a_page(home, tmp_path):
    for n in range(8):
        (tmp_path / f"site/{n}").mkdir(parents=True)
        title, history = library.book(n)[0], library.page(n, dict.fromkeys(("Pages", "Price")))
        (tmp_path / f"site/{n}/view.html").write_text(library.page(n))
        (tmp_path / f"site/{n}/log.html").write_text(history.replace(title, f"History: {title}"))
    library.run(home, tmp_path / "site")
    assert library.current_facts(home) == library.expected_facts(range(8))
