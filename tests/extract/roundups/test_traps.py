"""What real round-ups put among their items."""

import pytest

from openceres.extract.roundups.extractor import ListExtractor
from tests.extract.roundups.layouts import KETTLES, LAMPEN, Product, html_of, page_of, products_in

BUY = '<p><a href="{link}">{buy}</a></p>'
PROSE = "<p>Opinions differ on this, and we weighed it with some care before we settled on a ranking.</p>"
CARDS = "".join(
    f'<div class="pick"><h3>{name}</h3><p>A fine choice.</p><a href="{link}">Check price</a></div>'
    for name, _, link in KETTLES.products
)
TABLE = "".join(
    f'<tr><td><a href="{link}">{name}</a></td><td>1.{n} l</td><td><a href="{link}">Buy</a></td></tr>'
    for n, (name, _, link) in enumerate(KETTLES.products)
)
COMMENTS = "".join(
    f'<div class="comment"><h4><a rel="nofollow" href="https://{who.split()[0].lower()}.example/">{who}</a></h4>'
    f"<p>Thanks, I bought one last week for {who.split()[0]} Junior and it has worked well so far.</p></div>"
    for who in ("Ivo Marsh", "Petra Lund", "Sam Oduya", "Wen Li", "Bo Ek")
)

TRAPS = {
    "pros at the level of the names": {
        "layout": "<h2>{name}</h2>{p}<h2>Pros</h2><ul><li>Fast {n}</li></ul><h2>Cons</h2><ul><li>Loud</li></ul>" + BUY
    },
    "pros before the review": {"layout": "<h2>{name}</h2><h3>Pros</h3><ul><li>Fast</li></ul><h3>Verdict</h3>{p}" + BUY},
    "award at the level of the names": {"layout": "<h2>{award} {n}</h2><h2>{name}</h2>{p}" + BUY},
    "award line and price line": {"layout": "<p>{award}</p><h3>{name}</h3><p>Price: ${n}9.99</p>{p}" + BUY},
    "photo link before the name": {"layout": '<a href="{link}"><img src="{n}.jpg"></a><h2>{name}</h2>{p}' + BUY},
    "disclosure in each item": {
        "layout": "<h2>{name}</h2>{p}" + BUY + "<p>We may earn a commission when you buy through our links.</p>"
    },
    "names in spans": {"layout": '<div class="item"><span class="name">{name}</span>{p}' + BUY + "</div>"},
    "accordions": {"layout": "<details><summary>{name}</summary>{p}" + BUY + "</details>"},
    "numbered classes": {"layout": '<div class="row-{n}"><h2 class="t{n}">{name}</h2>{p}' + BUY + "</div>"},
    "cards on top": {"before": f"<section><h2>Top picks</h2>{CARDS}</section>"},
    "cards on top in the same heading": {"layout": "<h3>{name}</h3>{p}" + BUY, "before": f"<div>{CARDS}</div>"},
    "cards at the end": {"after": f"<section><h2>In short</h2>{CARDS}</section>"},
    "comparison table": {"before": f"<table>{TABLE}</table>"},
    "method before": {"before": f"<h2>How We Tested</h2>{PROSE}<h2>Why Trust Us</h2>{PROSE}"},
    "long guide": {
        "after": "".join(f"<h2>{h}</h2>{PROSE * 2}" for h in ("Capacity", "Limescale", "Final Word", "FAQ"))
    },
    "guide in subheadings": {"after": "".join(f"<h3>{h}</h3>{PROSE}" for h in ("Steel Or Glass", "Wattage", "Safety"))},
    "guide with a shop link": {
        "after": '<h2>Buying guide</h2><p>Use <a href="https://shop.example/item/9">a descaler</a> every month or so, '
        "and any of these will last for years.</p>"
    },
    "comments": {"after": f'<div id="comments"><h3>5 comments</h3>{COMMENTS}</div>'},
}


def extract(html):
    return products_in(ListExtractor().extract(page_of(html)))


@pytest.mark.parametrize("trap", TRAPS)
def test_only_the_products_come_out(trap):
    assert extract(html_of(**TRAPS[trap])) == KETTLES.products


def test_a_link_to_an_accessory_is_not_the_items_own():
    first, *rest = KETTLES.products
    review = 'It works best with <a href="https://shop.example/item/5">paper filters</a>, which cost little.'
    article = KETTLES._replace(products=[first._replace(review=[*first.review, review]), *rest])
    assert [product.link for product in extract(html_of(article))] == [product.link for product in KETTLES.products]


def test_each_shop_of_an_item_gives_a_link():
    layout = (
        '<h2>{name}</h2>{p}<a href="{link}">$20 at Shopmart</a> <a href="https://other.example/{n}">$22 at Other</a>'
    )
    assert extract(html_of(layout=layout))[0].link == "https://shop.example/item/71 https://other.example/1"


def test_an_item_that_is_sold_out_stays_between_the_others():
    html = html_of().replace('<a href="https://shop.example/item/72">Check price</a>', "Sold out")
    assert [product.name for product in extract(html)] == [product.name for product in KETTLES.products]


def test_a_shop_that_reviews_its_own_goods_links_to_itself():
    products = [product._replace(link=f"/products/{n}") for n, product in enumerate(KETTLES.products)]
    assert extract(html_of(KETTLES._replace(products=products))) == products


@pytest.mark.parametrize("count", [2, 10, 60])
def test_lists_of_any_length_from_one_mould(count):
    products = [
        Product(
            f"Kettle Model {n}", [f"This kettle boils water quickly and quietly, and it scored {n} points."], f"/go/{n}"
        )
        for n in range(1, count + 1)
    ]
    assert extract(html_of(KETTLES._replace(products=products))) == products


@pytest.mark.parametrize("article", [KETTLES, LAMPEN], ids=["English", "German"])
def test_items_that_share_their_words_are_kept_apart(article):
    products = [product._replace(review=article.products[0].review[-1:]) for product in article.products]
    assert extract(html_of(article._replace(products=products))) == products


def test_reviews_of_a_few_words():
    reviews = ["Fast and tidy.", "Pours very well.", "The quiet one.", "Good for trips."]
    products = [product._replace(review=[text]) for product, text in zip(KETTLES.products, reviews, strict=True)]
    assert extract(html_of(KETTLES._replace(products=products))) == products
