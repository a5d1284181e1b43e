import pytest

from openceres.extract.declared.merging import merge_witnesses
from openceres.extract.method import SamplePage
from openceres.extract.seed_index import Seed
from tests.support.full_method import NAMES, basics, html, learn, parse, site, table

STATES = ["open", "closed", "waiting for parts"]


def unlabelled(documents, seeds=()):
    """Each page's facts without a label, after learning from all the pages."""
    pages = parse(documents)
    extractor = learn([SamplePage(page) for page in pages], seeds)
    found = ([fact for fact in extractor.extract(page) if fact.confidence >= 0.5] for page in pages)
    return [{(f.predicate, f.object) for f in merge_witnesses(own, "en") if f.basis != "label"} for own in found]


def shop_page(n):
    former = f"<del>${60 + n}.00</del> " * (n % 2)
    cards = "".join(
        f'<div class="card"><a href="/{k}"><img src="/p/{k}.jpg">{NAMES[k]}</a><p class="price">${40 + k}.50</p></div>'
        for k in ((n + 1) % 8, (n + 2) % 8, (n + 3) % 8)
    )
    trail = f'<nav class="crumbs"><a href="/">Home</a> › <a href="/c">{("Bar", "Piano")[n % 2]}</a> › {NAMES[n]}</nav>'
    body = f"""<div class="gallery"><img src="/p/{n}.jpg" alt="{NAMES[n]}"></div>
        <p class="price">{former}<span>${40 + n}.50</span></p>
        <p class="stock">{"Sold out" if n == 3 else "In stock"}</p><button class="add-to-cart">Add</button>
        <div class="description"><p>{story(n)}</p></div>{table(basics(n))}
        <div class="related"><h2>You may also like</h2>{cards}</div>"""
    return html(NAMES[n], body, heading=f"{trail}<h1>{NAMES[n]}</h1>")


def story(n):
    return f"The {NAMES[n]} is turned from a single log and oiled by hand. It takes {n + 3} days to dry in our loft."


def of_product(n):
    return {
        ("category", ("Bar", "Piano")[n % 2]),
        ("image", f"/p/{n}.jpg"),
        ("price", f"${40 + n}.50"),
        ("availability", "Sold out" if n == 3 else "In stock"),
        ("description", story(n)),
    } | ({("listPrice", f"${60 + n}.00")} if n % 2 else set())


def test_a_shop_gives_each_products_values_and_none_of_the_related_ones():
    assert unlabelled(list(map(shop_page, range(8)))) == list(map(of_product, range(8)))


def test_one_page_is_enough():
    assert unlabelled([shop_page(1)]) == [of_product(1)]


def test_a_page_without_a_price_does_not_take_another():
    pages = list(map(shop_page, range(8)))
    pages[2] = pages[2].replace('<p class="price"><span>$42.50</span></p>', "")
    assert unlabelled(pages)[2] == of_product(2) - {("price", "$42.50")}


def tickets(css="status"):
    return site(lambda n: f'<span class="{css} {STATES[n % 3][:4]}">{STATES[n % 3]}</span>{table(basics(n))}')


def test_a_badge_is_named_by_its_element_whatever_the_sample():
    assert unlabelled(tickets())[1] == unlabelled(tickets()[1:6])[0] == {("status", "closed")}


def test_seeds_find_and_name_a_slot_that_the_layout_would_lose():
    pages = site(lambda n: f"{table(basics(n))}<footer><button>Room {n}B</button></footer>")
    assert unlabelled(pages)[7] == set()
    assert unlabelled(pages, [Seed(NAMES[n], "shelf", f"room {n}b") for n in range(3)])[7] == {("shelf", "Room 7B")}


@pytest.mark.parametrize(
    ("markup", "price"),
    [
        ("<b>$</b><b>14{}</b><b>02</b>", "$141.02"),
        ("<b>1.29{}</b> <b>95</b> €", "1.291,95 €"),
        ("<b>29{}</b><i>元</i>", "291元"),
        ("Now only 1 29{},00 zł incl. tax", "1 291,00 zł"),
        ("CHF 4{}.–", "CHF 41.–"),
    ],
)
def test_a_price_is_read_whole_and_without_the_words_around_it(markup, price):
    pages = site(lambda n: f'<p class="price">{markup.format(n)}</p><button>Add to cart</button>{table(basics(n))}')
    assert ("price", price) in unlabelled(pages)[1]


def test_odd_pages_do_not_stop_a_site():
    odd = '<script type="application/json">true</script>' + "<div>" * 1500 + '<img src="/deep.jpg"><p>' + "9." * 500
    assert ("price", "$41.50") in unlabelled([shop_page(0) + odd, shop_page(1), "", "<img src=a.jpg>"])[1]


def test_the_price_is_the_shown_one_among_those_of_all_sizes():
    def sizes(n):
        hidden = "".join(f'<li style="display:none"><span class="price">${40 + n + k}.50</span></li>' for k in (2, 4))
        return f'<ul><li><span class="price">${40 + n}.50</span></li>{hidden * (n % 2)}</ul><button>Buy</button>'

    found = unlabelled(site(lambda n: sizes(n) + table(basics(n))))
    assert [{own for own in found[n] if own[1].startswith("$")} for n in (1, 2)] == [
        {("price", "$41.50")},
        {("price", "$42.50")},
    ]
