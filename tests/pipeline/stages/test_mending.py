"""Pages that change under a learned wrapper, through the real stages."""

import pytest

from openceres.errors import HeldBackError
from tests.support import library, shop
from tests.support.full_method import MODEL_ERRS

pytestmark = pytest.mark.slow

PAGES = range(12)


def price(n):
    return f"${40 + 3 * n}.90"


def product(n, offer=None):
    offer = f'<span class="price">{price(n)}</span>' if offer is None else offer
    box = f'<div class="buy">{offer}<button>Add to basket</button></div>'
    return library.page(n, {"Price": None}).replace("</h1>", f"</h1>{box}")


def write(folder, numbers, page=product):
    folder.mkdir(exist_ok=True)
    for n in numbers:
        (folder / f"{n}.html").write_text(page(n))


def prices(home):
    rows = library.rows(home, "SELECT subject, object FROM current_triples WHERE relation = 'price'")
    return {(row["subject"], row["object"]) for row in rows}


def usual(numbers=PAGES):
    return {(library.book(n)[0], price(n)) for n in numbers}


@pytest.fixture
def published(home, folder):
    write(folder, PAGES)
    library.run(home, folder)
    assert prices(home) == usual()


def with_instalment(n):
    return product(n, f'<span class="price">${10 + n}.20</span> monthly or <span class="price">{price(n)}</span>')


def with_a_rival(n):
    return product(n, f'<span class="price">${90 + n}.20</span><p><a href="/other">{price(n)}</a></p>')


@pytest.mark.parametrize("changed", [[3], PAGES], ids=["one page", "all pages"])
def test_an_instalment_before_the_price_does_not_replace_it(home, folder, published, changed):
    write(folder, changed, with_instalment)
    library.run(home, folder)
    assert prices(home) == usual()


def test_a_price_that_cannot_be_told_keeps_the_pages_facts_and_the_run_says_so(home, folder, published):
    write(folder, [3], with_a_rival)
    [notice] = library.run(home, folder).stages["extract"].notices
    assert '3.html: "price" may be "$49.90" as before, or "$93.20"' in notice
    assert prices(home) == usual()


def test_many_such_pages_hold_the_run_and_accepting_publishes_what_it_showed(home, folder, published, cli):
    write(folder, PAGES, with_a_rival)
    with pytest.raises(HeldBackError, match="12 are missed"):
        library.run(home, folder)
    assert prices(home) == usual()
    library.run(home, folder, options={"accept_held": True})
    assert len(prices(home) - usual()) == len(PAGES)


@pytest.mark.parametrize("changed", [[3], PAGES], ids=["one page", "all pages"])
def test_another_layout_keeps_its_ids(home, folder, published, changed):
    def other(n):
        page = library.page(n, {"Price": None}, redesigned=True)
        return page.replace("<main>", f'<div><div><aside><p class="z8">{price(n)}</p></aside>')

    ids = "SELECT id FROM current_triples ORDER BY id"
    before = library.rows(home, ids)
    write(folder, changed, other)
    library.run(home, folder)
    assert library.rows(home, ids) == before


@pytest.mark.parametrize(
    "former", ["<del>{}</del>", pytest.param('<span class="price was">{}</span>', marks=MODEL_ERRS)]
)
def test_a_first_sale_gives_the_new_price(home, folder, published, former):
    write(folder, [3], lambda n: product(n, f'{former.format(price(n))} <span class="price sale">$19.00</span>'))
    library.run(home, folder)
    assert prices(home) ^ usual() == {(library.book(3)[0], own) for own in (price(3), "$19.00")}


@pytest.mark.parametrize("changed", [[3, 4, 5], [30]], ids=["known pages", "a new page"])
def test_a_sold_out_page_never_takes_the_price_of_what_it_suggests(home, folder, published, changed):
    other = '<div><a href="/9.html">The Paper Tide</a> <span class="price">$7{}.00</span></div>'
    write(folder, changed, lambda n: product(n, f"<p>Sold out</p>{other.format(n % 10)}"))
    library.run(home, folder)
    assert prices(home) == usual() - usual(changed)


def test_a_listings_first_sale_gives_the_new_price(home, tmp_path):
    folder = tmp_path / "listing"
    write(folder, [0], lambda _: shop.listing(map(shop.card, range(10))))
    library.run(home, folder)
    sale = f'<p class="price"><del>{shop.price(2)}</del></p><p class="offer">$9.50</p>'
    write(folder, [0], lambda _: shop.listing(shop.card(n, sale if n == 2 else None) for n in range(10)))
    library.run(home, folder)
    assert prices(home) == {
        (f"{name} Stool", "$9.50" if n == 2 else shop.price(n)) for n, name in enumerate(shop.NAMES)
    }


def test_a_value_that_has_left_the_page_retires(home, folder, published):
    write(folder, [3], lambda n: product(n, "<p>Sold out</p>"))
    assert library.run(home, folder).stages["extract"].notices == []
    assert prices(home) == usual() - usual([3])


def test_a_lower_threshold_is_learned_for(home, folder, published):
    assert "threshold was lowered" in library.run(home, folder, threshold=0.35).stages["render"].summary


def test_a_record_whose_columns_change_places_keeps_its_ids(home, folder):
    def with_copies(order):
        def page(n):
            shops = ["Gull", "Tern", "Heron", "Wren"]
            rows = [(f"{name} branch {n}", f"Shelf {n}{k}", f"{n + 3 * k}") for k, name in enumerate(shops)]
            header = "".join(f"<th>{('Branch', 'Shelf', 'Copies')[column]}" for column in order)
            cells = "".join("<tr>" + "".join(f"<td>{row[column]}" for column in order) for row in rows)
            return library.page(n).replace("</main>", f"<h2>Copies</h2><table><tr>{header}{cells}</table></main>")

        write(folder, PAGES, page)
        library.run(home, folder, options={"relearn": True})
        return {row["id"] for row in library.rows(home, "SELECT id FROM current_records")}

    before = with_copies((0, 1, 2))
    assert len(before) == 12 * len(PAGES)
    assert with_copies((1, 0, 2)) == before
