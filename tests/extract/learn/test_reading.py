"""Values are read as a person sees them, whatever markup draws them."""

import pytest

from openceres.extract.method import SamplePage
from tests.support.full_method import (
    NAMES,
    basics,
    confident,
    extract,
    html,
    learn,
    maker,
    pairs_of,
    parse,
    site,
    table,
)

SHOWN = {
    "raised cents": ("${0}9<sup>95</sup>", "$19.95"),
    "exponent": ("{0}.2 × 10<sup>6</sup> t", "1.2 × 10⁶ t"),
    "struck price": ("<s>${0}9.00</s> <b>${0}4.00</b>", "$14.00"),
    "copy for screen readers": (
        '<span class="sr-only">${0}2.50</span><span aria-hidden="true"><i>$</i><i>{0}2</i><i>50</i></span>',
        "$12.50",
    ),
    "formula with a copy": (
        'Holds <span aria-hidden="true">{0}5</span><span class="sr-only">{0}5</span> litres',
        "Holds 15 litres",
    ),
    "ruby": ("<ruby>森<rt>もり</rt></ruby>{0}号", "森1号"),
    "icon word": ('<i class="material-icons">check_circle</i> {0} years', "1 years"),
    "picture": ('<img src="s.png" alt="{0} stars">', "1 stars"),
    "drawn by a style sheet": ('<span aria-label="{0}.5 out of 5"><i></i><i></i></span>', "1.5 out of 5"),
    "read-only input": ('<input readonly value="LS{0} 4AB">', "LS1 4AB"),
    "disabled menu": ("<select disabled><option>Any<option selected>Size {0}<option>Other</select>", "Size 1"),
    "relative time": ('<time datetime="2024-03-1{0}">{0} days ago</time>', "2024-03-11"),
    "unit that every page has": ("<span>{0}</span> <span>bowl</span>", "1 bowl"),
    "link that ends a sentence": (
        "Stool number {0} was turned from one trunk, as is told at length in <a href='/diary'>our diary</a>.",
        "Stool number 1 was turned from one trunk, as is told at length in our diary.",
    ),
}


@pytest.mark.parametrize(("cell", "expected"), SHOWN.values(), ids=SHOWN)
def test_a_value_is_what_a_reader_sees(cell, expected):
    found = extract(site(lambda n: table(basics(n) | {"Extra": cell.format(n)})))[1]
    assert pairs_of(found) == {*basics(1).items(), ("Extra", expected)}


@pytest.mark.parametrize(
    "cell", ["No extra has been listed yet. <a href=/edit>Add one</a>", "<img src=x alt='seat 2.png'>", "Extra"]
)
def test_what_stands_in_for_a_value_on_one_page_is_none(cell):
    found = extract(site(lambda n: table(basics(n) | {"Extra": cell if n == 1 else maker(n + 2)})))[1]
    assert pairs_of(found) == set(basics(1).items())


def test_a_closed_panel_is_read():
    panel = "<details><summary>More</summary><dl><dt>Load<dd>{} kg<dt>Age<dd>{} years</dl></details>"
    found = extract(site(lambda n: table(basics(n)) + panel.format(90 + n, 2 + n)))[1]
    assert pairs_of(found) == {*basics(1).items(), ("Load", "91 kg"), ("Age", "3 years")}


def test_a_label_after_its_figure_does_not_take_the_next_figure():
    figure = "<span>{} <span class=unit>{}</span></span> "

    def figures(n):
        return f"<div>{figure.format(10 + n, 'Legs')}{figure.format(30 + n, 'Screws')}<span>{50 + n}</span></div>"

    found = pairs_of(extract(site(lambda n: table(basics(n)) + figures(n)))[1])
    assert set(basics(1).items()) <= found <= {*basics(1).items(), ("Legs", "11"), ("Screws", "31")}


def test_a_change_log_gives_no_current_fact():
    log = "<h3>History</h3><div><h4>Edit {}</h4><table><tr><th>Maker<td><i>{}</i> → <i>{}</i></table></div>"
    found = extract(site(lambda n: table(basics(n)) + log.format(n + 1, maker(n + 4), maker(n))))[1]
    assert pairs_of(found) == set(basics(1).items())


@pytest.mark.parametrize(
    "heading",
    ["<h1>Summer sale!</h1><h1>{}</h1>", "<h1>{} <span class=badge>New</span></h1>", "<h1><em>Sale</em> {}</h1>"],
)
def test_what_joins_the_heading_after_learning_is_not_the_subject(heading):
    extractor = learn([SamplePage(page) for page in parse(site(lambda n: table(basics(n))))])
    [page] = parse([html(NAMES[9], table(basics(9)), heading.format(NAMES[9]))])
    assert {fact.subject for fact in confident(extractor, page)} == {NAMES[9]}
