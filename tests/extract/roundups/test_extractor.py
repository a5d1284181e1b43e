import json
import subprocess
import sys

import pytest

from openceres.extract.roundups.extractor import ListExtractor
from openceres.extract.roundups.screen import may_be_list
from tests.extract.roundups.layouts import KETTLES, LAMPEN, LAYOUTS, REPUT, Product, html_of, page_of, products_in


def extract(html, **settings):
    return products_in(ListExtractor(**settings).extract(page_of(html)))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("article", [KETTLES, LAMPEN], ids=["English", "German"])
def test_a_small_round_up_gives_its_products_and_not_its_guide(article, layout):
    assert extract(html_of(article, layout)) == article.products


@pytest.mark.parametrize("layout", ["flat headings", "ranked sections", "linked headings", "cards of divs"])
def test_a_language_without_cue_words_is_read_by_its_structure(layout):
    assert extract(html_of(REPUT, layout), screen=False) == REPUT.products


def test_japanese_needs_no_spaces():
    products = [
        Product("ミナト KT-100", ["一分ほどでお湯が沸き、注ぎ口も細くて使いやすいケトルです。"], "/go/1"),
        Product("ハヤセ EK20", ["温度を細かく設定できるので、緑茶にもコーヒーにも向いています。"], "/go/2"),
        Product("コトリ Mini", ["小さくて軽く、一人暮らしの台所でも場所を取りません。"], "/go/3"),
    ]
    article = KETTLES._replace(title="電気ケトルおすすめ3選", buy="価格を見る", products=products)
    assert (
        extract(html_of(article, '<h2>第{n}位 {name}</h2>{p}<p><a href="{link}">{buy}</a></p>', after="")) == products
    )


def test_a_summary_box_and_related_articles_are_not_items():
    summary = "".join(f'<li><h3>{name}</h3><a href="{link}">Buy</a></li>' for name, _, link in KETTLES.products)
    related = "".join(
        f'<h3><a href="/{topic}">The Best {topic}</a></h3><p>We tried twenty of them, and kept only three.</p>'
        for topic in ("Toasters", "Blenders", "Mugs")
    )
    html = html_of(before=f"<div><h2>At a glance</h2><ul>{summary}</ul></div>", after=f"<aside>{related}</aside>")
    assert extract(html) == KETTLES.products


@pytest.mark.parametrize("layout", ["flat headings", "ranked sections"])
def test_the_last_item_stops_before_a_sign_off(layout):
    html = html_of(layout=layout, after="<p>That is all for this year, and we will test new models in the spring.</p>")
    assert extract(html) == KETTLES.products


def test_same_site_redirects_are_purchase_links_and_other_links_are_not():
    layout = (
        '<h2>{name}</h2>{p}<p><a href="/reviews/{n}">Read our full review</a></p>'
        '<p><a href="/go/{n}">{buy}</a> <a href="https://twitter.com/share?u={n}">Tweet</a></p>'
    )
    facts = ListExtractor().extract(page_of(html_of(layout=layout), url="https://notes.example/kettles"))
    assert [product.link for product in products_in(facts)] == [f"https://notes.example/go/{n}" for n in (1, 2, 3, 4)]


def test_each_fact_points_at_its_place_and_passes_the_default_threshold():
    page = page_of(html_of(layout="linked headings"))
    facts = ListExtractor().extract(page)
    name, first, _, link = [fact for fact in facts if fact.item == 1]
    assert name.xpath == link.xpath == first.subject_xpath == "/html/body[1]/h3[1]/a[1]"
    assert page.root.xpath(first.xpath)[0].text == first.object
    assert (link.subject, link.object_url, first.object_url) == ("Brenna Swift 2", link.object, None)
    assert all(0.5 <= fact.confidence <= 1 for fact in facts)


def item_list(products):
    members = [
        {"@type": "ListItem", "item": {"@type": "Product", "name": name, "offers": {"@type": "Offer", "url": link}}}
        for name, _, link in products
    ]
    return (
        f'<script type="application/ld+json">{json.dumps({"@type": "ItemList", "itemListElement": members})}</script>'
    )


def test_markup_settles_names_and_links_that_the_page_shows():
    products = [product._replace(link=f"/k/{n}") for n, product in enumerate(KETTLES.products)]
    layout = '<h2>{name} is one we would keep</h2>{p}<a href="/care/{n}">Care</a> <a href="{link}">Here</a>'
    unshown = Product("Phantom 9", [], "/k/9")
    assert (
        extract(html_of(KETTLES._replace(products=products), layout, head=item_list([*products, unshown]))) == products
    )


def test_markup_that_disagrees_with_the_page_is_ignored():
    assert extract(html_of(head=item_list(LAMPEN.products))) == KETTLES.products


def sections(*headings, extra=""):
    text = "It takes a little practice, but most people manage well enough after a week or two."
    return "".join(f"<h2>{heading}</h2><p>{text} Step {n} matters.</p>{extra}" for n, heading in enumerate(headings))


NOT_LISTS = {
    "empty": "",
    "tips": "<h1>5 best ways to sleep well</h1>"
    + sections("1. Keep the room cool", "2. Skip late coffee", "3. Dim the lights", "4. Walk daily", "5. Read a book"),
    "single review": "<h1>Brenna Swift 2 review: the best kettle yet</h1>"
    + sections("Design", "Speed", "Noise", "Verdict", extra='<a href="https://shop.example/1">Check price</a>'),
    "category": "<h1>Best sellers</h1>"
    + "".join(f'<div><h3><a href="/p/{n}">Halden K{n}00</a></h3><p>${n}9.00</p></div>' for n in range(1, 7)),
    "questions": "<h1>Top questions</h1>" + sections("How do I descale?", "Is it safe?", "Where is it made?"),
    "product": '<h1>Halden K300</h1><p>$39</p><a href="/cart">Buy now</a>' + sections("Description", "Delivery"),
}


@pytest.mark.parametrize("kind", NOT_LISTS)
def test_a_page_that_is_not_a_round_up_has_no_items(kind):
    assert extract(NOT_LISTS[kind], screen=False) == []


@pytest.mark.parametrize("layout", ["flat headings", "bold paragraphs", "cards of divs"])
def test_the_screen_passes_a_list_without_a_keyword(layout):
    assert extract(html_of(KETTLES._replace(title="Kettles"), layout)) == KETTLES.products


def test_the_screen_turns_a_detail_page_down_without_reading_its_text():
    page = page_of(NOT_LISTS["product"])
    assert not may_be_list(page)
    assert "fields" not in vars(page)


@pytest.mark.parametrize(
    "html",
    [
        "<h1>Best</h1>" + "<div>" * 1500 + html_of(),
        "<h1>Best</h1>" + '<h2>:</h2><a href="http://[broken">-</a>' * 5,
        '<title>Best</title><a href="https://shop.example/"><img></a>',
    ],
    ids=["deep", "no words", "no text"],
)
def test_odd_pages_give_the_right_items_or_none(html):
    assert extract(html) == (KETTLES.products if "Brenna" in html else [])


def test_extraction_loads_no_training_library():
    code = "import sys, openceres.extract.roundups.extractor as e; e.ListExtractor(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"sklearn", "scipy", "torch"}.isdisjoint(loaded)
