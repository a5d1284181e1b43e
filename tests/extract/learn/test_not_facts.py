from functools import partial

import pytest

from openceres.extract.method import SamplePage
from openceres.page.box import Box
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
from tests.support.shop import all_facts


def cards(n):
    card = '<div class="card"><h3><a href="/{0}">{0}</a></h3><p><b>Maker:</b> {1}</p><p><b>Price:</b> ${2}</p></div>'
    return "".join(card.format(NAMES[m % 10], maker(m), 20 + m) for m in range(n + 1, n + 4))


def comments(n):
    comment = (
        "<div><p><b>Posted by:</b> {0}</p><p><b>Date:</b> May {1}, 2020</p><p>We bought {1} and love them.</p></div>"
    )
    return (
        "<h2>Comments</h2><div>" + "".join(comment.format(maker(m), m + 2) for m in range(n, n + 2 + n % 2)) + "</div>"
    )


def statistics(n):
    rows = "".join(
        f"<tr><td>{year}</td><td>{n * 7 + year % 9}</td><td>{n + year % 5}</td></tr>" for year in range(2018, 2022)
    )
    return f"<h2>Sales</h2><table><tr><th>Year</th><th>Sold</th><th>Returned</th></tr>{rows}</table>"


def grouped_statistics(n):
    rows = "".join(f"<tr><td><a href=/s>{maker(m)}</a></td><td>{m * 7}</td><td>{m}</td></tr>" for m in range(n, n + 3))
    return f'<table><tr><td colspan="3"><b>Dealers</b></td></tr>{rows}</table>'


def tiles(n):
    tile = '<div><a href="{0}.html">{1}</a><p>{2}</p></div>'
    return "".join(tile.format(m % 8, NAMES[m % 8], 1990 + m) for m in range(n + 1, n + 4))


def linked(texts, href="/x"):
    return "<ul>" + "".join(f'<li><a href="{href}">{text}</a></li>' for text in texts) + "</ul>"


LOOK_ALIKES = {
    "links made from the topic's name": lambda n: (
        f"<div><h3>Guides</h3>{linked(f'{NAMES[n]} {word}' for word in ('dealers', 'prices', 'parts'))}</div>"
    ),
    "links under a heading that points away": lambda n: (
        f"<div><h3>Popular designers</h3>{linked(maker(m) for m in range(n + 1, n + 4))}</div>"
    ),
    "table of contents": lambda n: linked(
        (f"<span>{m + n % 2}</span> <span>{title}</span>" for m, title in enumerate(("History", "Care"), 1)), "#part"
    ),
    "tiles of the site's other pages": lambda n: f"<div><h2>More to see</h2><div>{tiles(n)}</div></div>",
    "cards": lambda n: f"<div><h2>You may also like</h2>{cards(n)}</div>",
    "comments": comments,
    "bold words of an article": lambda n: "<ul>{}</ul>".format(
        "".join(f"<li><b>{NAMES[n]} {word}</b> takes {n + 2} days" for word in ("oiling", "sanding", "gluing"))
    ),
    "compound table": statistics,
    "grouped compound table": grouped_statistics,
    "form": lambda n: (
        "<form><label>Email:</label><input><label>Size:</label><select><option>S</select><button>Send</button></form>"
    ),
    "breadcrumbs": lambda n: f"<nav>You are here: <a href=/>Home</a> &gt; <a href=/c>Stools</a> &gt; {NAMES[n]}</nav>",
    "sharing": lambda n: f"<p>Share: <a href='//a.example/{n}'>Chirp</a> <a href='//b.example/{n}'>Pinboard</a></p>",
    "hidden copy": lambda n: f"<div style='display:none'>{table(basics(n))}</div>",
}


@pytest.mark.parametrize("extra", LOOK_ALIKES.values(), ids=LOOK_ALIKES)
def test_what_only_looks_like_a_fact_is_left_out(extra):
    for n, facts in enumerate(extract(site(lambda n: table(basics(n)) + extra(n)))):
        assert [(fact.predicate, fact.object) for fact in facts if not fact.record] == list(basics(n).items())


def test_a_link_to_more_is_not_a_value():
    found = extract(site(lambda n: table(basics(n) | {"Photos": f"<a href='/photos/{n}'>View the gallery</a>"})))
    assert pairs_of(found[1]) == set(basics(1).items())


def test_index_page_gives_nothing_about_itself():
    facts = extract([*site(lambda n: table(basics(n))), html("All stools", cards(0) + cards(3))])[-1]
    assert {fact.subject for fact in facts} == set(NAMES[1:7])


@pytest.mark.parametrize("placeholder", ["N/A", "-", "keine Angabe"])
def test_placeholders_are_not_values(placeholder):
    def rows(n):
        return basics(n) | {
            "Load": placeholder if n in (1, 5) else f"{90 + n} kg",
            "Year": placeholder if n == 1 else 1990 + n,
        }

    assert pairs_of(extract(site(lambda n: table(rows(n))))[1]) == set(basics(1).items())


def test_a_word_among_the_figures_of_like_labels_is_a_value():
    def hours(n):
        return {day: "closed" if n == m else f"{8 + n % 3}:00-17:00" for m, day in enumerate(("Monday", "Tuesday"))}

    assert ("Tuesday", "closed") in pairs_of(extract(site(lambda n: table(basics(n) | hours(n))))[1])


def test_text_that_a_style_sheet_hides_is_left_out_of_pages_never_rendered():
    pages = parse(site(lambda n: table(basics(n) | {"Load": f'<span class="key">{n}000</span>{90 + n} kg'})))
    box = Box(0, 0, 9, 9, "serif", 16, 400, "start")
    shown = [{f.index: box for f in page.fields if f.node.element.get("class") != "key"} for page in pages]
    extractor = learn([SamplePage(page, boxes=shown[n] if n < 3 else None) for n, page in enumerate(pages)])
    assert ("Load", "97 kg") in pairs_of(confident(extractor, pages[7]))


def test_a_price_that_a_style_sheet_strikes_out_is_no_value_of_its_label():
    pages = parse(site(lambda n: table(basics(n) | {"Price": f'<b>${n + 20}.00</b><b class="q">${n + 50}.00</b>'})))
    box = partial(Box, 0, 0, 9, 9, "serif", 16, 400, "start")
    shown = [{f.index: box(f.node.element.get("class") == "q") for f in page.fields} for page in pages]
    extractor = learn([SamplePage(page, boxes=shown[n] if n < 3 else None) for n, page in enumerate(pages)])
    assert [fact.object for fact in confident(extractor, pages[7]) if fact.predicate == "Price"] == ["$27.00"]


def test_a_stock_line_that_is_hidden_is_not_the_stock():
    line = '<p class="price">${}.00</p><p class="stock"{}>Sold out</p>'
    found = all_facts(site(lambda n: line.format(20 + n, " hidden" * (n % 3 > 0)) + table(basics(n))))
    assert [n for n, facts in enumerate(found) if "Sold out" in {fact.object for fact in facts}] == [0, 3, 6]


@pytest.mark.parametrize("tag", ["h1", "h2"])
def test_a_numbered_name_is_no_caption_with_its_figure(tag):
    facts = extract([f"<{tag}>Stool {n + 1}</{tag}>{table(basics(n))}" for n in range(6)])[1]
    assert {fact.subject for fact in facts} == {"Stool 2"}
    assert pairs_of(facts) == set(basics(1).items())
