import pytest

from tests.support.full_method import MODEL_ERRS, NAMES, basics, html, maker, pairs_of, site, table
from tests.support.shop import all_facts, card, grouped, price


def cards(n, count=9, inner=""):
    own = (
        card((n + k) % 10, f'<p class="price">{price(n + k + 20)}</p>{inner.format(k)}') for k in range(1, count + 1)
    )
    return f'<ul class="cards">{"".join(own)}</ul>'


@pytest.mark.parametrize("seller", ["{1}", '<a href="/sellers/{0}">{1}</a>'])
def test_a_long_table_of_offers_is_records_about_the_product(seller):
    def body(n):
        rows = "".join(
            f"<tr><td>{seller.format(k, f'{NAMES[k % 10]}{NAMES[(n + k // 10) % 10].lower()} Ltd')}"
            f"<td>{(7 * k + n) % 50}<td>{2 + (k + n) % 6} days<td>{price(k + n)}"
            for k in range(40)
        )
        offers = f"<h2>Offers</h2><table><tr><th>Shop<th>Units<th>Dispatch<th>Price{rows}</table>"
        return table(basics(n) | {"Weight": f"{3 + n} kg", "Year": 1990 + n}) + offers

    facts = all_facts(site(body))[1]
    assert {fact.subject for fact in facts} == {NAMES[1]}
    assert pairs_of(facts) >= set(basics(1).items())
    assert [record["Price"] for record in grouped(facts, "record")] == [price(k + 1) for k in range(40)]


@pytest.mark.parametrize("inner", ["", "<p>Height: 7{0} cm</p>"])
@pytest.mark.parametrize("amount", ["{}", "<del>$990.00</del> <b>{}</b>"])
def test_a_priced_product_with_few_facts_keeps_them_beside_many_cards(amount, inner):
    def body(n):
        facts = table({"Maker": maker(n), "Code": basics(n)["Code"]})
        return f'<p class="price">{amount.format(price(n))}</p>{facts}{cards(n, inner=inner)}'

    facts = all_facts(site(body))[1]
    assert {fact.subject for fact in facts} == {NAMES[1]}
    assert pairs_of(facts) - {("listPrice", "$990.00")} == {
        ("price", price(1)),
        ("Maker", maker(1)),
        ("Code", basics(1)["Code"]),
    }


@pytest.mark.parametrize(
    "above",
    [
        '<div class="filters"><p>{price}</p>{facts}</div>',
        pytest.param("<p><b>$5.00</b> – <b>{price}</b></p>{facts}", marks=MODEL_ERRS),
        "<p>Up to: <b>{price}</b></p>{facts}",
        pytest.param('<p><a href="/cheap">{price}</a></p>{facts}', marks=MODEL_ERRS),
        '<p>{price}</p><p>Maker: <a href="?maker=1">{maker}</a></p>',
        '<p>{price}</p><p>Maker: <input type="checkbox"> {maker}</p>',
        "<p>{price}</p><p>Maker: {maker} (12)</p>",
    ],
)
def test_a_listing_stays_one_under_its_filters(above):
    def page(n):
        facts = table({"Maker": maker(n), "Height": f"{70 + n} cm"})
        return html(f"{NAMES[n]} stools", above.format(price=price(n), facts=facts, maker=maker(n)) + cards(n))

    facts = all_facts(list(map(page, range(6))))[1]
    assert len(grouped(facts, "item")) == 9
    assert all(fact.item for fact in facts)
