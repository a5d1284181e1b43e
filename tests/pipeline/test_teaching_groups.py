import pytest
from typer.testing import CliRunner

import openceres
from openceres.cli.main import app
from openceres.errors import HeldBackError
from openceres.extract.evidence.example_rows import learn_group
from openceres.extract.evidence.shown import ShownPage
from openceres.page.document import parse_page
from tests.support import library

TABLE = "<table class=editions><tr><th>Binding<th>Ours{}</table>", "<tr><td>{}<td><b>{}</b>"
CARDS = "<section class=offers>{}</section>", "<div class=offer><div><h4>{}</h4><p>Now {} only</p></div></div>"
LINES = "<ul class=formats>{}</ul>", "<li>{} – {}</li>"


def editions(n):
    return [(name, f"${30 + n + 4 * k}.00") for k, name in enumerate(["Cloth", "Paper", "Braille"][: 1 + (n + 1) % 3])]


def page(n, layout):
    frame, row = layout
    return library.page(n).replace(
        "</main>", frame.format("".join(row.format(*own) for own in editions(n))) + "</main>"
    )


def write(folder, layout):
    folder.mkdir(parents=True, exist_ok=True)
    for n in range(8):
        (folder / f"{n}.html").write_text(page(n, layout))


@pytest.mark.parametrize("layout", [TABLE, CARDS, LINES], ids=["a table", "cards", "lines"])
def test_one_row_gives_all_rows_of_other_pages(layout):
    sample = [ShownPage(parse_page(page(n, layout).encode())) for n in (0, 1, 2, 3, 22)]
    group = learn_group(sample[:-1], {"Binding": "Paper", "Cost": "$34.00"})
    assert [tuple(hit.value.text for hit in row.hits) for row in group.rows(sample[-1].view)] == editions(22)


@pytest.mark.slow
def test_a_taught_group_is_published_found_again_and_missed(home, tmp_path):
    def cli(*arguments):
        return CliRunner().invoke(
            app, [*arguments, "--site", "books", "--home", str(home.root)], catch_exceptions=False
        )

    def records():
        cells = "SELECT list(object ORDER BY predicate) AS cells, min(id) AS id FROM current_records"
        rows = library.rows(home, f"{cells} WHERE section = ['variants'] GROUP BY page, record")
        return sorted((tuple(row["cells"]), row["id"]) for row in rows)

    write(tmp_path / "site", TABLE)
    home.sites_dir.mkdir(parents=True, exist_ok=True)
    home.site_path("books").write_text(f"source: {tmp_path / 'site'}\nrender: false\n")
    openceres.run(site="books", home=home.root)
    teach = ["teach", "--field", "variants", "--page", "0.html", "--cell", "Binding=Paper", "--cell"]
    with pytest.raises(openceres.InputError, match="not in one row"):
        cli(*teach, "Cost=Stacks is a made-up library.")
    assert "found on 8 of 8 pages" in cli(*teach, "Cost=$34.00").output
    openceres.run(site="books", home=home.root)
    published = records()
    assert [cells for cells, _ in published] == sorted(own for n in range(8) for own in editions(n))
    assert len(library.rows(home, "FROM current_records")) == 2 * len(published)
    assert len(openceres.load(site="books", home=home.root).extract(page(22, TABLE)).records) == 6

    write(tmp_path / "site", CARDS)
    openceres.run(site="books", home=home.root)
    assert records() == published
    write(tmp_path / "site", ("", ""))
    with pytest.raises(HeldBackError, match='"variants" is no longer found'):
        openceres.run(site="books", home=home.root)
