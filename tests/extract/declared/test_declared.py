import json

import pytest

from openceres.extract.declared.learning import learn_declared
from openceres.extract.declared.merging import merge_witnesses
from openceres.extract.declared.reader import Declared, declared_facts, read_statements
from openceres.extract.seed_index import SeedIndex
from openceres.extract.typed.evidence import evidence_of
from openceres.page.document import parse_page
from openceres.page.fact import Fact, Stated

NAME = "Alder Stool"


def json_ld(*things):
    return "".join(f'<script type="application/ld+json">{json.dumps(thing)}</script>' for thing in things)


def product(name=NAME, **properties):
    return {"@type": "Product", "name": name, **properties}


def offer(price, stock="InStock"):
    return {"@type": "Offer", "price": price, "priceCurrency": "EUR", "availability": f"https://schema.org/{stock}"}


def page_of(html, name=NAME):
    return parse_page(f"<title>{name} | Stools</title><h1>{name}</h1>{html}".encode(), url="https://shop.example/a")


def declared(html):
    return {(statement.name, statement.value) for statement in read_statements(page_of(html), NAME)}


@pytest.mark.parametrize(
    "html",
    [
        json_ld(product(sku="A-1", offers=offer("9.50"))),
        json_ld({"@graph": [{"@type": "WebPage", "mainEntity": product(sku="A-1", offers=[offer("9.50")] * 2)}]}),
        f"""<div itemscope itemtype="https://schema.org/Product"><b itemprop="name">{NAME}</b><i itemprop="sku">A-1</i>
        <p itemprop="offers" itemscope itemtype="https://schema.org/Offer"><meta itemprop="price" content="9.50">
        <link itemprop="availability" href="https://schema.org/InStock"></p></div>""",
        f"""<div typeof="schema:Product"><b property="schema:name">{NAME}</b><i property="schema:sku">A-1</i>
        <p property="offers" typeof="Offer"><i property="price">9.50</i><i property="availability">InStock</i></div>""",
        """<meta property="product:price:amount" content="9.50"><meta property="og:availability" content="InStock">
        <meta property="product:retailer_item_id" content="A-1">""",
    ],
    ids=["JSON-LD", "a graph", "microdata", "RDFa", "Open Graph"],
)
def test_every_syntax_gives_the_same(html):
    assert declared(html) == {("sku", "A-1"), ("price", "9.50"), ("availability", "InStock")}


def test_the_publisher_the_navigation_and_other_things_are_left_out():
    steps = [("Home", "/"), ("Seating", "/seating"), (NAME, "/a")]
    html = json_ld(
        {"@type": "Organization", "name": "Stools", "telephone": "+44 20 7946 0000"},
        {"@type": "BreadcrumbList", "itemListElement": [{"name": name, "item": link} for name, link in steps]},
        product("Birch Stool", offers=offer("99")),
        product(color="Red", review={"author": "Ben"}, isRelatedTo=product("Elm Stool", color="Blue")),
    )
    assert declared(html) == {("color", "Red"), ("category", "Seating")}


def test_several_offers_give_their_range_and_are_in_stock_if_one_is():
    html = json_ld(product(offers=[offer("12.00", "OutOfStock"), offer("9.50")]))
    assert declared(html) == {("lowPrice", "9.50"), ("highPrice", "12.00"), ("availability", "InStock")}


def test_what_stands_for_no_value_is_none():
    empty = product(sku="{{sku}}", color="null", aggregateRating={"ratingValue": 0, "reviewCount": 0})
    assert declared(json_ld(empty | {"offers": {"price": "0.00"}})) == set()


def test_embedded_json_gives_named_values_and_no_internal_state():
    own = {
        "name": NAME,
        "id": "77",
        "slug": "alder",
        "material": "Oak",
        "price": "9.50",
        "csrfToken": "x",
        "isNew": True,
    }
    state = {"props": {"product": own, "related": [{"name": "Elm Stool", "price": "5.00"}], "user": {"city": "Leeds"}}}
    html = f'<script id="__NEXT_DATA__" type="application/json">{json.dumps(state)}</script>'
    assert declared(html) == {("material", "Oak"), ("price", "9.50")}


def test_embedded_json_in_another_language_gives_its_sheet_and_not_its_menus():
    own = {
        "nom": NAME,
        "fiche": [{"libelle": "Bois", "valeur": "Chêne"}, {"libelle": "Pieds", "valeur": "3"}],
        "tailles": [{"libelle": "Petit", "valeur": "1"}, {"libelle": "Grand", "valeur": "2"}],
        "tris": [{"libelle": "Prix croissant", "valeur": "asc"}, {"libelle": "Prix décroissant", "valeur": "desc"}],
    }
    assert declared(f"<script>var page = {json.dumps(own)};</script>") == {("Bois", "Chêne"), ("Pieds", "3")}


def test_a_price_that_may_be_in_cents_is_not_given():
    html = f"<script>var item = {json.dumps({'title': NAME, 'handle': 'alder', 'price': 950})};</script>"
    assert declared(html) == set()


def test_a_description_on_every_page_is_the_publishers():
    names = ["Alder Stool", "Birch Stool", "Cedar Stool"]
    pages = [page_of('<meta property="og:description" content="The best stools in town">', name) for name in names]
    assert learn_declared(pages, names, SeedIndex()).site_wide == ("The best stools in town",)


def fact(basis, predicate, value, relation=None):
    stated = None if basis == "label" else Stated(relation, value)
    return Fact(NAME, predicate, value, 0.8, "/html", relation=relation, basis=basis, stated=stated)


@pytest.mark.parametrize(
    ("shown", "rows"),
    [
        (fact("label", "Kostet", "1.299,00 €"), [("label", "Kostet", "1.299,00 €")]),
        (fact("inferred", "price", "1.299,00 €", "price"), [("markup", "price", "1.299,00 €")]),
        (fact("label", "Preis", "999 €"), [("label", "Preis", "999 €")]),
        (fact("inferred", "price", "999 €", "price"), [("inferred", "price", "999 €")]),
        (fact("label", "Versand", "5 €"), [("label", "Versand", "5 €"), ("markup", "price", "1299.00")]),
    ],
    ids=["labelled", "bare", "label wins", "page wins", "unrelated"],
)
def test_a_fact_that_is_shown_and_declared_is_one_row_with_the_shown_text(shown, rows):
    merged = merge_witnesses([shown, fact("markup", "price", "1299.00", "price")], "de")
    assert [(row.basis, row.predicate, row.object) for row in merged] == rows


@pytest.mark.parametrize(("name", "relation", "merged"), [("price", "price", "price"), ("main_p", None, "lowPrice")])
def test_the_lowest_offer_names_a_shown_value_unless_that_is_the_price(name, relation, merged):
    facts = [fact("inferred", name, "12.50", relation), fact("markup", "lowPrice", "12.50", "price")]
    assert [row.predicate for row in merge_witnesses(facts, "en")] == [merged]


def test_a_no_under_another_label_is_not_the_stock():
    facts = [fact("label", "Batteries", "No"), fact("markup", "availability", "OutOfStock", "availability")]
    assert merge_witnesses(facts, "en") == facts


@pytest.mark.parametrize(
    ("value", "stated", "number"),
    [
        ("1.299", "1.299", 1.299),
        ("$1.299", "1299.00", 1299),
        ("Nur 12 € inkl. 7% MwSt.", "12", 12),
        ("12 grand", "12", None),
    ],
)
def test_markup_has_a_decimal_point_in_any_language_and_settles_the_shown_value(value, stated, number):
    assert evidence_of("price", value, "de", "price", Stated("price", stated, for_machines=True)).number == number


@pytest.mark.parametrize(
    ("condition", "name"),
    [
        ({"validForMemberTier": {"name": "Gold"}}, "memberPrice"),
        ({"priceComponentType": "https://schema.org/Installment"}, "installment"),
        ({"billingDuration": 12}, "installment"),
        ({"valueAddedTaxIncluded": False}, "netPrice"),
        ({"referenceQuantity": {"value": 1, "unitCode": "KGM"}}, "unitPrice"),
        ({"priceType": "https://schema.org/StrikethroughPrice"}, "listPrice"),
        ({"@type": "DeliveryChargeSpecification"}, None),
        ({"eligibleQuantity": {"minValue": 10}}, None),
    ],
)
def test_only_an_amount_with_no_condition_is_the_price(condition, name):
    html = json_ld(
        product(offers={"priceCurrency": "EUR", "priceSpecification": [{"price": 5} | condition, {"price": 40}]})
    )
    found = {(told.name, told.value, told.unit) for told in read_statements(page_of(html), NAME)}
    assert found == {("price", "40", "EUR"), *([(name, "5", "EUR")] if name else ())}


def test_offers_are_put_in_order_by_their_numbers():
    html = json_ld(product(offers=[offer(price) for price in (0.25, 1.5, 0.125)]))
    assert declared(html) >= {("lowPrice", "0.125"), ("highPrice", "1.5")}


def test_nodes_with_one_id_are_one_thing_and_a_dead_reference_is_no_value():
    own = product(brand={"@id": "#b"}, manufacturer={"@id": "#lost"}, author={"@id": "https://shop.example/ada"})
    more = {
        "@id": "https://shop.example/a#p",
        "color": "Red",
        "itemCondition": {"@id": "https://schema.org/NewCondition"},
    }
    other = {"@id": "#p", "@type": "Product", "name": "Elm Bench", "material": "Elm"}
    html = json_ld(own | {"@id": "#p"}, more, {"@id": "#b", "name": "Oakley"}, other)
    assert declared(html) == {("brand", "Oakley"), ("color", "Red"), ("itemCondition", "NewCondition")}


def test_a_named_value_keeps_its_name_and_a_coded_unit_its_symbol():
    quantities = {"depth": {"value": 3, "unitCode": "FOT"}, "power": {"value": 2, "unitCode": "KWT"}}
    html = json_ld(
        product(amenityFeature={"name": "Sauna", "value": False}, load={"value": 9, "unitCode": "Q99"}, **quantities)
    )
    assert declared(html) == {("Sauna", "false"), ("depth", "3 ft"), ("power", "2 kW"), ("load", "9 Q99")}


def test_markup_that_the_sample_lacked_is_read():
    declared = learn_declared([page_of("")], [NAME], SeedIndex())
    microdata = f'<p itemscope itemtype="Product"><i itemprop="name">{NAME}</i><i itemprop="sku">A-1</i></p>'
    page = page_of(f"""{microdata}<script>var item = {{"name": "{NAME}", "material": "Oak"}}</script>""")
    facts = declared_facts(declared, page, NAME, None)
    assert {(fact.predicate, fact.object) for fact in facts} == {("sku", "A-1"), ("material", "Oak")}


@pytest.mark.parametrize(
    ("html", "number"),
    [
        (json_ld(product(weight={"value": "1.250", "unitCode": "KGM"})), 1.25),
        (json_ld(product(weight="1.250 kg")), 1.25),
        (json_ld(product(additionalProperty={"name": "Gewicht", "value": "1.250 kg"})), 1250),
        (json_ld(product(offers={"price": "150.000", "priceCurrency": "VND"})), 150_000),
        (f'<p itemscope itemtype="Product"><i itemprop="name">{NAME}</i><i itemprop="weight">1.250 kg</i>', 1250),
    ],
)
def test_what_is_written_for_machines_has_a_decimal_point_on_a_german_page(html, number):
    [told] = declared_facts(Declared(), page_of(html), NAME, None)
    assert evidence_of(told.predicate, told.object, "de", told.relation, told.stated).number == number


@pytest.mark.parametrize("shown", ["Back in stock soon", "Pre-order"])
def test_stale_markup_loses_to_what_the_page_says_of_stock(shown):
    facts = [fact("label", "Availability", shown), fact("markup", "availability", "InStock", "availability")]
    assert merge_witnesses(facts, "en") == facts[:1]


@pytest.mark.parametrize("shown", ["6 ft 5 in (1.96 m)", "6 years", "6 kg"])
def test_a_measure_is_no_price_although_its_figure_is_the_same(shown):
    facts = [fact("label", "Listed", shown), fact("markup", "price", "6", "price")]
    assert merge_witnesses(facts, "en") == facts
