import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from openceres.page.document import parse_page
from openceres.page.markup import MAX_VALUES, read_entities


def entities(html):
    return read_entities(parse_page(html.encode(), url="https://shop.test/a/"))


def json_ld(source):
    text = source if isinstance(source, str) else json.dumps(source)
    return entities(f'<script type="application/ld+json">{text}</script>')


def test_json_ld_gives_types_name_and_facts():
    (kettle,) = json_ld(
        """{"@context": "https://schema.org", "@type": ["https://schema.org/Product", "Thing"],
        "name": "Tom &amp; Co <b>Kettle</b>", "color": ["red", {"@value": "blue"}], "sku": null,
        "url": "https://shop.test/?a=1&copy=2",
        "brand": {"@type": "Brand", "name": "Tom"}, "offers": {"@type": "Offer", "price": 24.50},
        "additionalProperty": {"@type": "PropertyValue", "name": "Capacity", "value": "1.7 l"}}"""
    )
    assert (kettle.types, kettle.name) == (("Product", "Thing"), "Tom & Co Kettle")
    assert list(kettle.facts()) == [
        ("color", "red"),
        ("color", "blue"),
        ("url", "https://shop.test/?a=1&copy=2"),
        ("brand", "Tom"),
        ("price", "24.50"),
        ("Capacity", "1.7 l"),
    ]


def test_a_graph_is_flattened_and_its_references_followed_without_looping():
    film = {"@id": "#f", "@type": "Movie", "name": "Tide", "director": {"@id": "#p"}, "sameAs": {"@id": "urn:x"}}
    person = {"@id": "#p", "@type": "Person", "name": "Ada", "knowsAbout": {"@id": "#f"}}
    found = json_ld({"@graph": [film, person]})
    assert [list(entity.facts()) for entity in found] == [
        [("director", "Ada"), ("sameAs", "urn:x")],
        [("knowsAbout", "Tide")],
    ]


def test_an_item_list_keeps_its_order():
    members = [{"@type": "ListItem", "item": {"@type": "Product", "name": name}} for name in "BAC"]
    (listing,) = json_ld({"@type": "ItemList", "itemListElement": members})
    assert [entity.name for entity in listing.walk() if "Product" in entity.types] == ["B", "A", "C"]


@pytest.mark.parametrize(
    "broken",
    [
        '{"name": "Tide", "genre": ["Drama",],}',
        '{"name": "Tide" "genre": "Drama"}',
        '{"name": "Tide", "year": , "genre": "Drama"};',
        '//<![CDATA[\n{"name": "Tide", /* ours */ "genre": "Drama"} // end\n//]]>',
        '<!-- {"name": "Tide", "genre": "Drama"} -->',
        "{name: 'Tide', genre: 'Drama'}",
        '{"name": "Tide", "genre": "Dr\\u0061ma\n"}',
        '{"name": "Tide", "genre": "Drama", "plot": "It was cut sh',
        '{"name": "Tide", "genre": "Drama", "price": 69',
        '<![CDATA[{"name": "Tide", "genre": "Drama"}]]>',
        "{&quot;name&quot;: &quot;Tide&quot;, &quot;genre&quot;: &quot;Drama&quot;}",
    ],
)
def test_broken_json_gives_what_can_be_read(broken):
    (film,) = json_ld(broken)
    assert (film.name, list(film.facts())) == ("Tide", [("genre", "Drama")])


def test_unescaped_quotes_stay_in_their_string_and_joined_documents_come_apart():
    found = json_ld('{"name": "The "Big" One"}{"name": "Two"}')
    assert [entity.name for entity in found] == ['The "Big" One', "Two"]


def test_escapes_in_broken_json_are_read():
    (film,) = json_ld(r'{"name": "Caf\u00e9", "url": "https:\/\/shop.test\/b",}')
    assert (film.name, list(film.facts())) == ("Café", [("url", "https://shop.test/b")])


def test_microdata():
    (film,) = entities(
        """<div itemscope itemtype="http://schema.org/Movie" itemref="far">
        <h1 itemprop="name">Low <i>Tide</i></h1> beside
        <p itemprop="director" itemscope itemtype="http://schema.org/Person"><b itemprop="name">Ada</b></p>
        <a itemprop="genre keywords" href="/drama">Drama</a> <a itemprop="url" href="tide">more</a>
        <time itemprop="datePublished" datetime="2020-01-02">New Year</time><meta itemprop="duration" content="PT1H">
        </div><p id="far"><span itemprop="award">Gold</span></p>"""
    )
    assert (film.types, film.name) == (("Movie",), "Low Tide")
    assert list(film.facts()) == [
        ("director", "Ada"),
        ("genre", "Drama"),
        ("keywords", "Drama"),
        ("url", "https://shop.test/a/tide"),
        ("datePublished", "2020-01-02"),
        ("duration", "PT1H"),
        ("award", "Gold"),
    ]


def test_references_cannot_blow_a_small_page_up():
    nodes = [{"@id": f"#{n}", "name": "x", "part": [{"@id": f"#{n + 1}"}] * 30} for n in range(30)]
    assert 0 < sum(1 for entity in json_ld({"@graph": nodes}) for _ in entity.walk()) <= MAX_VALUES + len(nodes)
    (looped,) = entities('<p itemscope itemref="a"></p><b id="a"><i itemprop="x" itemscope itemref="a">y</i></b>')[:1]
    assert list(looped.facts()) == [("x", "y")]
    assert json_ld("[" * 50_000) == []


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"{}[]:,\"'\\ 1", '"name"', '"@id"', '"@type"', '"@graph"', '"\\ud800"', "true"])))
def test_any_script_gives_only_text_that_can_be_stored(tokens):
    for entity in json_ld("{" + "".join(tokens)):
        assert all(text.encode() for _, text in entity.facts())


def test_an_item_that_spans_the_page_keeps_the_order_of_its_properties():
    html = """<body itemscope><div><p><b itemprop=name>A <i itemprop=genre>B</i></b></p>
        <p>filler</p><div itemscope><b itemprop=name>Other</b></div></div><b itemprop=isbn>1</b>"""
    book, other = read_entities(parse_page(html.encode()))
    assert (book.properties, other.name) == ((("name", "A B"), ("genre", "B"), ("isbn", "1")), "Other")
