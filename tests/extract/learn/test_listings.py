import re

import pytest

from openceres.extract.method import SamplePage
from openceres.extract.model import marking
from tests.support.full_method import MODEL_ERRS, NAMES, basics, html, learn, maker, parse, table
from tests.support.shop import all_facts, believed, card, grouped, listing, price, product


def items_of(document):
    return grouped(all_facts([document])[0], "item")


def test_one_page_of_cards_gives_an_item_for_each():
    [facts] = all_facts([listing(map(card, range(6)))])
    assert grouped(facts, "item") == [
        {"name": f"{NAMES[n]} Stool", "url": f"/stools/{n}.html", "price": price(n), "image": f"/pictures/{n}.jpg"}
        for n in range(6)
    ]
    assert all(fact.subject == f"{NAMES[fact.item - 1]} Stool" and fact.relation == fact.predicate for fact in facts)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p><del>$9{0}.00</del> <ins>$4{0}.00</ins></p>", {"price": "$42.00", "listPrice": "$92.00"}),
        ('<p class="was">$9{0}.00</p><p class="now">$4{0}.00</p>', {"price": "$42.00", "listPrice": "$92.00"}),
        ('<p class="price"><span>$</span><span>4{0}</span><span class="cents">99</span></p>', {"price": "$42.99"}),
        ('<p>Save ${0}.00</p><p class="price">$4{0}.00</p>', {"price": "$42.00"}),
        ("<p><span>{0},980</span>円(税込)</p>", {"price": "2,980円"}),
        ("<p>4{0},50 €</p><p>In stock</p>", {"price": "42,50 €", "availability": "In stock"}),
        pytest.param("<p>$4{0}.00</p><p>Height: 7{0} cm</p>", {"price": "$42.00", "Height": "72 cm"}, marks=MODEL_ERRS),
        ("<p>$4{0}.00</p><div><b>{0}</b> <span>Legs</span></div>", {"price": "$42.00", "Legs": "2"}),
    ],
)
def test_a_cards_values_are_named(markup, expected):
    third = items_of(listing(card(n, markup.format(n)) for n in range(6)))[2]
    assert third.items() >= expected.items()
    assert "Add to basket" not in third.values()


def test_the_rows_of_a_ranking_are_items_under_their_headers():
    rows = "".join(
        f'<tr><td>{n + 1}</td><td><a href="/s/{n}">{NAMES[n]} Stool</a></td><td>{maker(n)}</td><td>{price(n)}</td></tr>'
        for n in range(8)
    )
    [facts] = all_facts([html("Top stools", f"<table><tr><th>Rank<th>Stool<th>Maker<th>Price</tr>{rows}</table>")])
    assert grouped(facts, "item")[1] == {
        "Stool": "Birch Stool",
        "url": "/s/1",
        "Rank": "2",
        "Maker": maker(1),
        "Price": price(1),
    }
    assert {fact.subject for fact in facts} == {f"{name} Stool" for name in NAMES[:8]}


def test_a_page_that_shows_one_row_of_a_listings_table_is_about_that_row():
    def rows(numbers, pattern):
        cells = (f"<tr><td>{pattern.format(n)}<td>{NAMES[n]}<td>{maker(n)}<td>{1990 + n}</tr>" for n in numbers)
        return f"<table><tr><th>id<th>model<th>maker<th>year</tr>{''.join(cells)}</table>"

    own_pages = [html(f"Stool {n}", rows([n], "{}")) for n in (1, 2)]
    listed, own, _ = all_facts([html("All stools", rows(range(9), '<a href="/s/{0}">{0}</a>')), *own_pages])
    assert [item["url"] for item in grouped(listed, "item")] == [f"/s/{n}" for n in range(9)]
    assert [(fact.predicate, fact.object, fact.item, fact.record) for fact in own] == [
        (*pair, None, None) for pair in {"id": "1", "model": "Birch", "maker": maker(1), "year": "1991"}.items()
    ]


@MODEL_ERRS
def test_a_line_across_the_table_after_each_row_belongs_to_that_row():
    rows = "".join(
        f'<tr><td>{n + 1}<td><a href="/s/{n}">{NAMES[n]} Stool</a><td>{maker(n)}<tr><td colspan=3>Made of {NAMES[n]}'
        for n in range(8)
    )
    second = items_of(html("Top stools", f"<table><tr><th>#<th>Stool<th>Maker{rows}</table>"))[1]
    assert (second["#"], second["Stool"], second["note"]) == ("2", "Birch Stool", "Made of Birch")


def test_a_links_position_on_the_page_is_no_part_of_it():
    cards = (card(n, href=f"/stools/{n}.html?pos={n + 1}") for n in range(6))
    assert [item["url"] for item in items_of(listing(cards))] == [f"/stools/{n}.html" for n in range(6)]


def test_recommendations_in_the_listings_own_markup_give_nothing():
    listings = [listing(map(card, range(start, start + 5)), f"Stools, page {start}") for start in (0, 5)]
    found = all_facts([*listings, *map(product, range(6))])
    assert [len(grouped(facts, "item")) for facts in found] == [5, 5, 0, 0, 0, 0, 0, 0]
    for n, facts in enumerate(found[2:]):
        assert ("Maker", maker(n)) in {(fact.predicate, fact.object) for fact in facts}
        assert not {price((n + 1) % 10), f"{NAMES[n + 1]} Stool"} & {fact.object for fact in facts}


@pytest.mark.parametrize("heading", ["You may also like", "From our workshop"])
def test_a_box_on_a_page_that_the_sample_lacked_gives_nothing(heading):
    known, new = parse([listing(map(card, range(8))), product(0).replace("You may also like", heading)])
    assert not grouped(believed(learn([SamplePage(known)]), new), "item")


def test_a_page_with_facts_of_its_own_is_no_listing():
    def maker_page(n):
        facts = table(basics(n) | {"Founded": 1950 + n, "Staff": 12 + n})
        return html(NAMES[n], f"{facts}<ul>{''.join(card((n + k) % 10) for k in range(7))}</ul>")

    facts = all_facts(list(map(maker_page, range(4))))[1]
    assert {fact.subject for fact in facts} == {NAMES[1]}
    assert ("Founded", "1951") in {(fact.predicate, fact.object) for fact in facts}


def test_a_card_without_a_link_is_an_item_too():
    cards = [re.sub("</?a\\b[^>]*>", "", card(n)) if n % 3 == 1 else card(n) for n in range(9)]
    assert [(item["name"], "url" in item) for item in items_of(listing(cards))] == [
        (f"{NAMES[n]} Stool", n % 3 != 1) for n in range(9)
    ]


def test_an_extra_value_in_the_names_class_does_not_take_its_place():
    def dressed(n):
        tags = '<p class="field">Oak</p>' + '<p class="field">Ash</p>' * (n == 2)
        return card(n).replace("<h3>", f'{tags}<h3 class="field">')

    assert [item["name"] for item in items_of(listing(map(dressed, range(6))))] == [f"{n} Stool" for n in NAMES[:6]]


def test_items_shown_in_two_views_are_given_once():
    cards = "".join(map(card, range(6)))
    page = html("All stools", f'<div><ul class="cards">{cards}</ul></div><div><ul class="cards">{cards}</ul></div>')
    assert [item["price"] for item in items_of(page)] == list(map(price, range(6)))


def test_related_searches_above_the_results_do_not_head_them():
    searches = (
        '<div><h2>Related searches</h2><a href="/q/a">benches</a> <a href="/q/b">chairs</a></div><ul class="cards">'
    )
    assert len(items_of(listing(map(card, range(6))).replace('<ul class="cards">', searches))) == 6


def test_a_last_page_with_one_card_is_read_by_what_the_others_taught():
    first, last = parse([listing(map(card, range(6))), listing([card(7)])])
    assert [item["price"] for item in grouped(believed(learn([SamplePage(first)]), last), "item")] == [price(7)]


def test_cards_that_each_have_a_name_stay_apart_though_the_model_joins_them(monkeypatch):
    monkeypatch.setattr(marking, "_SAME_ROW", 1e-12)
    items = items_of(listing(card(n) for n in range(6)))
    assert [(item["name"], item["price"]) for item in items] == [(f"{NAMES[n]} Stool", price(n)) for n in range(6)]
