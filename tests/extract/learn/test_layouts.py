import pytest

from tests.support.full_method import MODEL_ERRS, basics, extract, maker, pairs_of, site, table

LAYOUTS = {
    "header cells": ("table", "<tr><th>{}</th><td>{}</td></tr>"),
    "plain cells": ("table", "<tr><td>{}</td><td>{}</td></tr>"),
    "a cell for the colon": ("table", "<tr><td>{}</td><td>:</td><td>{}</td></tr>"),
    "definition list": ("dl", "<dt>{}</dt><dd>{}</dd>"),
    "one text node": ("ul", "<li>{}: {}</li>"),
    "one text node for all": ("p", "{}: {} | "),
    "colon outside the label": ("ul", "<li><b>{}</b>: {}</li>"),
    "line breaks": ("p", "<b>{}:</b> {}<br>"),
    "label above": ("div", "<h4>{}</h4><p>{}</p>"),
    "hashed classes": ("div", '<div class="x9f2"><span class="k1a">{}</span><span class="z7q">{}</span></div>'),
    "bare blocks": ("div", "<div><div>{}</div><div>{}</div></div>"),
    "flat grid": ("div", '<div class="a">{}</div><div class="b">{}</div>'),
}


def facts_beside_basics(extra, page=1):
    found = pairs_of(extract(site(lambda n: table(basics(n)) + extra(n)))[page])
    assert found >= set(basics(page).items())
    return found - set(basics(page).items())


def values_of_row(cell):
    found = extract(site(lambda n: table(basics(n) | {"Extra": cell(n)})))[1]
    return [fact.object for fact in found if fact.predicate == "Extra"]


@pytest.mark.parametrize(("wrapper", "row"), LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_gives_its_pairs_and_no_others(wrapper, row):
    pages = site(lambda n: f"<{wrapper}>{''.join(row.format(*pair) for pair in basics(n).items())}</{wrapper}>")
    assert [pairs_of(facts) for facts in extract(pages)] == [set(basics(n).items()) for n in range(8)]


def test_label_after_its_value():
    def figures(n):
        tile = '<div class="stat"><b>{}</b> <span>{}</span></div>'
        tiles = (tile.format(*pair) for pair in ((12 + n, "Reviews"), (300 + 7 * n, "Sold"), (n + 2, "Colours")))
        return f"<div>{''.join(tiles)}</div>"

    assert facts_beside_basics(figures) == {("Reviews", "13"), ("Sold", "307"), ("Colours", "3")}


def test_a_unit_is_not_a_label_after_its_value():
    found = facts_beside_basics(lambda n: f"<p><b>Assembly:</b> <span><span>{10 + n}</span> <i>mins</i></span></p>")
    assert found == {("Assembly", "11 mins")}


@pytest.mark.parametrize("cell", ["th", "td"])
def test_header_row_over_one_row_of_values(cell):
    head = "".join(f"<{cell}>{label}</{cell}>" for label in ("Width", "Depth", "Load"))
    found = facts_beside_basics(
        lambda n: f"<table><tr>{head}</tr><tr><td>{30 + n}</td><td>{40 + n}</td><td>{90 + n} kg</td></tr></table>"
    )
    assert found == {("Width", "31"), ("Depth", "41"), ("Load", "91 kg")}


def test_two_pairs_in_a_row():
    row = "<table><tr><td>Width</td><td>{} cm</td><td>Depth</td><td>{} cm</td></tr>"
    row += "<tr><td>Load</td><td>{} kg</td><td>Seats</td><td>{}</td></tr></table>"
    found = facts_beside_basics(lambda n: row.format(30 + n, 40 + n, 90 + n, n + 1))
    assert found == {("Width", "31 cm"), ("Depth", "41 cm"), ("Load", "91 kg"), ("Seats", "2")}


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (lambda n: f"{n}.5 m<sup>2</sup> of <b>oak</b>wood", ["1.5 m² of oakwood"]),
        (lambda n: f"{n}40<sup><a href='#n'>[1]</a></sup>", ["140"]),
        (lambda n: f"oak {n}, ash, elm", ["oak 1, ash, elm"]),
        (lambda n: f"<a href=/a>{maker(n + 1)}</a>, <a href=/b>{maker(n + 2)}</a>", ["Cy Dunn", "Di Evans"]),
        pytest.param(
            lambda n: f"<a href=/a>{maker(n + 1)}</a> (seat) und <a href=/b>{maker(n + 2)}</a>",
            ["Cy Dunn", "Di Evans"],
            marks=MODEL_ERRS,
        ),
        (lambda n: f"<a href=/a>{maker(n + 1)}</a> und <a href=/b>{maker(n + 2)}</a>", ["Cy Dunn", "Di Evans"]),
        (lambda n: f"<ul><li>{maker(n + 1)}</li><li>{maker(n + 2)}</li></ul>", ["Cy Dunn", "Di Evans"]),
        (lambda n: f"{maker(n + 1)}<br>{maker(n + 2)}", ["Cy Dunn", "Di Evans"]),
        (lambda n: f"{n}2 Mill Lane<br>Leeds LS{n}", ["12 Mill Lane Leeds LS1"]),
        (lambda n: f"{n}0:30", ["10:30"]),
        (lambda n: f"<span hidden>sort{n}</span>{n}0 kg", ["10 kg"]),
        (lambda n: f"{maker(n + 1)} <a href='/more/{n}'>See more</a> »", ["Cy Dunn"]),
        (lambda n: "Solid oak", ["Solid oak"]),
    ],
)
def test_a_cell_is_cut_into_values_as_a_reader_would(cell, expected):
    assert values_of_row(cell) == expected


@pytest.mark.parametrize(
    "rows",
    [
        "<tr><th>Team</th><td>{}</td></tr><tr><th></th><td>{}</td></tr>",
        '<tr><th rowspan="2">Team</th><td>{}</td></tr><tr><td>{}</td></tr>',
    ],
)
def test_continuation_rows(rows):
    pages = site(lambda n: table(basics(n)).replace("</table>", rows.format(maker(n + 1), maker(n + 2)) + "</table>"))
    assert pairs_of(extract(pages)[1]) == {*basics(1).items(), ("Team", "Cy Dunn"), ("Team", "Di Evans")}


def test_paragraphs_under_a_heading_are_one_value():
    first, second = (
        "Turned by {} from a single trunk that stood beside the old mill for many years.",
        "It takes {} days.",
    )
    found = facts_beside_basics(
        lambda n: f"<h2>Description</h2><p>{first.format(maker(n))}</p><p>{second.format(n + 2)}</p>"
    )
    assert found == {("Description", f"{first.format(maker(1))} {second.format(3)}")}


def test_list_under_a_heading():
    features = ["Stackable", "Felt pads", "Oiled finish", "Foot rest", "Folds flat"]

    def listed(n):
        return (
            f"<h2>Features</h2><ul>{''.join(f'<li>{text}</li>' for text in features[n % 3 : 3 + n % 2 + n % 3])}</ul>"
        )

    assert facts_beside_basics(listed) == {("Features", text) for text in features[1:]}


def test_nested_sections_run_from_general_to_specific():
    def body(n):
        seat, legs = table({"Width": f"{30 + n} cm", "Wood": "Oak"}), table({"Width": f"{2 + n} cm", "Wood": "Oak"})
        return f"{table(basics(n))}<h2>Parts</h2><h3>Seat</h3>{seat}<div><h3>Legs</h3>{legs}</div>"

    found = {(fact.section, fact.predicate, fact.object) for fact in extract(site(body))[1]}
    assert found == {
        *(((), *pair) for pair in basics(1).items()),
        (("Parts", "Seat"), "Width", "31 cm"),
        (("Parts", "Seat"), "Wood", "Oak"),
        (("Parts", "Legs"), "Width", "3 cm"),
        (("Parts", "Legs"), "Wood", "Oak"),
    }


def test_optional_and_rare_rows_shift_nothing():
    def rows(n):
        return ({"Edition": f"No. {n}"} if n % 2 else {}) | ({"Award": "Gold 1999"} if n == 4 else {}) | basics(n)

    assert [pairs_of(facts) for facts in extract(site(lambda n: table(rows(n))))] == [
        set(rows(n).items()) for n in range(8)
    ]


def test_a_label_without_a_value_does_not_take_the_next_text():
    def body(n):
        rows = "".join(f"<li><b>{label}:</b> {value}</li>" for label, value in basics(n).items())
        return f"<div><ul>{rows}<li><b>Rating:</b> <img src=stars.png></li></ul></div><p>Sent in {n + 2} days</p>"

    assert pairs_of(extract(site(body))[1]) == set(basics(1).items())


def test_a_word_and_a_figure_in_one_text():
    found = facts_beside_basics(lambda n: f"<ul><li>{3 + n} drawers</li><li>Seats {2 + n}</li></ul>")
    assert found == {("drawers", "4"), ("Seats", "3")}


@pytest.mark.parametrize("text", ["{} min", "Autumn 201{}", "Up to {} off, today"])
def test_a_unit_a_year_or_a_sentence_is_no_label_of_a_figure(text):
    assert facts_beside_basics(lambda n: f"<p>{text.format(n + 1)}</p>") == set()


def test_groups_under_colon_headings_repeat_their_labels():
    group = "<div><b>{}:</b><ul><li><b>Load:</b> {} kg</li><li><b>Width:</b> {} cm</li></ul></div>"
    found = facts_beside_basics(lambda n: group.format("Folded", 10 + n, 20 + n) + group.format("Open", 90 + n, 40 + n))
    assert found == {("Load", "11 kg"), ("Width", "21 cm"), ("Load", "91 kg"), ("Width", "41 cm")}


def test_a_list_in_columns_ends_before_its_counted_link():
    def tags(n):
        columns = [[f"{word}{'s' * n}" for word in words] for words in (("oak", "tall"), ("plain", "light"))]
        cells = ("".join(f'<div><a href="/t/{t}">{t}</a> <span>({n + 3})</span></div>' for t in c) for c in columns)
        more = f'<p><b><a href="/t">All of {20 + n} tags</a></b></p>'
        return f"<div><h2>Tags</h2><div><table><tr><td>{'</td><td>'.join(cells)}</td></tr></table>{more}</div></div>"

    assert facts_beside_basics(tags) == {("Tags", tag) for tag in ("oaks", "talls", "plains", "lights")}


def test_a_field_is_found_in_a_variant_of_the_template_where_it_never_differs():
    rows = "<p><b>Finish:</b> {}</p>"
    pages = site(lambda n: table(basics(n)) + (f"<div>{rows.format('Raw')}</div>" if n < 3 else rows.format(maker(n))))
    assert ("Finish", "Raw") in pairs_of(extract(pages)[0])
