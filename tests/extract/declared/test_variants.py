import json
from html import escape

import pytest

from openceres.extract.declared.reader import Declared, declared_facts
from openceres.extract.declared.variant_tables import with_shown_variants
from openceres.extract.rows import rows_of
from openceres.page.document import parse_page
from openceres.page.fact import Fact

NAME = "Fell Jacket"
SIZES = [("S", "FJ-1", "40.50", True), ("M", "FJ-2", "46.00", False)]
EXPECTED = [
    {"variant": "S", "sku": "FJ-1", "price": (40.5, "$"), "availability": "InStock"},
    {"variant": "M", "sku": "FJ-2", "price": (46, "$"), "availability": "OutOfStock"},
]


def script(data, kind="ld+json"):
    return f'<script type="application/{kind}">{json.dumps(data)}</script>'


def offer(price, has_stock, **more):
    return {"@type": "Offer", "price": price, "availability": "InStock" if has_stock else "OutOfStock", **more}


def product(**properties):
    return script({"@type": "Product", "name": NAME, **properties})


def form(variants):
    return f'<form data-product_variations="{escape(json.dumps(variants))}"></form>'


def in_cents(prices):
    variants = [
        {"title": size, "option1": size, "sku": sku, "price": cents, "available": has_stock}
        for (size, sku, _, has_stock), cents in zip(SIZES, prices, strict=True)
    ]
    return script({"title": NAME, "options": ["Size"], "variants": variants}, "json")


def menu(label, *choices):
    options = "".join(f"<option>{choice}</option>" for choice in choices)
    return f'<label for="{label}">{label}:</label><select id="{label}">{options}</select>'


IN_A_FORM = form(
    [
        {"attributes": {"attribute_pa_size": size}, "sku": sku, "display_price": float(price), "is_in_stock": has_stock}
        for size, sku, price, has_stock in SIZES
    ]
)


def variants(html):
    page = parse_page(f"<title>{NAME}</title><main><h1>{NAME}</h1>{html}</main>".encode())
    shown = [Fact(NAME, "Price", "$40.50", 1, ""), Fact(NAME, "Review", "Warm", 1, "", record=1)]
    records = {}
    for row in rows_of(page, declared_facts(Declared(), page, NAME, None, shown)):
        if row.fact.record:
            assert row.fact.section == ("variants",) and row.fact.record > 1
            value = (row.evidence.number, row.evidence.unit) if row.predicate == "price" else row.fact.object
            records.setdefault(row.fact.record, {})[row.predicate] = value
    return list(records.values())


@pytest.mark.parametrize(
    ("html", "option"),
    [
        (product(hasVariant=[{"size": n, "sku": k, "offers": offer(p, s)} for n, k, p, s in SIZES]), "size"),
        (product(offers=[offer(p, s, name=f"{NAME} - {n}", sku=k) for n, k, p, s in SIZES]), None),
        (product(offers={"offers": [offer(p, s, itemOffered={"size": n, "sku": k}) for n, k, p, s in SIZES]}), "size"),
        (IN_A_FORM, "size"),
        (in_cents([4050, 4600]), "Size"),
    ],
    ids=["hasVariant", "offers", "offers of things", "an attribute", "a script in cents"],
)
def test_each_variant_is_a_record_with_its_options_code_price_and_stock(html, option):
    assert variants(html) == [own | ({option: own["variant"]} if option else {}) for own in EXPECTED]


def test_whole_numbers_that_the_page_does_not_confirm_are_no_prices():
    assert [sorted(own) for own in variants(in_cents([5000, 6000]))] == [["Size", "availability", "sku", "variant"]] * 2


def test_the_choices_of_a_sole_menu_are_variants():
    choices = menu("Size", "Please choose", "41 - $40.50", "42 (+$2.00)", "43 (sold out)")
    assert variants(f"<form>{choices}{menu('Quantity', 1, 2)}</form>") == [
        {"variant": f"{NAME} – 41", "Size": "41", "price": (40.5, "$")},
        {"variant": f"{NAME} – 42", "Size": "42"},
        {"variant": f"{NAME} – 43", "Size": "43", "availability": "OutOfStock"},
    ]


@pytest.mark.parametrize(
    "html",
    [
        product(offers=[offer("9", True, sku="A", seller="Ann"), offer("8", True, sku="B", seller="Bo")]),
        product(offers=[offer("9", True, sku="A"), offer("8", True, sku="A")]),
        product(offers=[offer("9", True), offer("8", True)]),
        f'<div><h3><a href="/b">Moor Gloves</a></h3>{IN_A_FORM}</div>',
        f'<ul><li><a href="/b">Moor Gloves</a><form>{menu("Size", "S", "M")}</form></ul>',
        f"<form>{menu('Size', 'S', 'M')}{menu('Colour', 'Red', 'Blue')}</form>",
        form([1, None, {"sku": {}, "display_price": [], "attributes": 3}]),
    ],
    ids=["sellers", "one code", "prices alone", "another product", "another's menu", "two menus", "odd JSON"],
)
def test_what_is_no_variant_of_the_topic_gives_no_record(html):
    assert variants(html) == []


def in_a_variable(*sizes):
    data = [{"option1": size, "option2": None, "sku": sku} for size, sku, *_ in sizes]
    return f"<script>var variations = {json.dumps(data)};</script>"


def test_data_without_prices_takes_them_from_each_variants_box():
    boxes = '<p id="v-FJ-1"><s>$50.00</s> <b>$40.50</b></p><p id="v-FJ-2" hidden><b>$46.00</b></p>'
    choices = menu("Size", "S", "M").replace("<select", '<select name="option1"')
    assert variants(f"{in_a_variable(*SIZES)}{boxes}<form>{choices}</form>") == [
        {"variant": "S", "Size": "S", "sku": "FJ-1", "price": (40.5, "$"), "listPrice": "$50.00"},
        {"variant": "M", "Size": "M", "sku": "FJ-2", "price": (46, "$")},
    ]


def test_the_code_of_a_sole_variant_is_the_products():
    page = parse_page(f"<h1>{NAME}</h1>{in_a_variable(SIZES[0])}".encode())
    facts = declared_facts(Declared(), page, NAME, None)
    assert [(fact.predicate, fact.object, fact.record) for fact in facts] == [("sku", "FJ-1", None)]


@pytest.mark.parametrize(("column", "sections"), [("Price", {("variants",)}), ("Chest", {("Sizes",)})])
def test_a_table_of_offers_is_variants_and_a_size_chart_is_not(column, sections):
    cells = [
        Fact(NAME, label, text, 1, "", ("Sizes",), record=number)
        for number, (size, _, price, _) in enumerate(SIZES, 1)
        for label, text in (("Size", size), (column, price))
    ]
    facts = with_shown_variants(cells)
    assert {fact.section for fact in facts} == sections
    assert [fact.object for fact in facts if fact.predicate == "variant"] == ["S", "M"] * (column == "Price")
