"""The gate's look at the values: real nights on a web server, and generated rows for the finer cases."""

import json
import random
import shutil

import pytest

from benchmarks.gates import Row, judge_night, judge_rows
from benchmarks.shop import Shop
from openceres.errors import HeldBackError
from openceres.site.home import Home
from tests.support import library
from tests.support.web import WebServer, link_page

pytestmark = pytest.mark.slow

BOOKS = range(8)


def site(change=lambda n, values: {}):
    pages = {f"/books/{n}": library.page(n, change(n, library.book(n)[1])) for n in BOOKS}
    return {"/": link_page(pages), **pages}


@pytest.fixture(scope="module")
def _first_night(tmp_path_factory, _gates_in_this_process):
    home = Home.locate(tmp_path_factory.mktemp("first-night"))
    with WebServer(site()) as server:
        library.run(home, server.url())
        yield server, home


@pytest.fixture
def server(_first_night, home):
    shutil.copytree(_first_night[1].root, home.root)
    return _first_night[0]


def failures(outcome):
    return {check.key for check in outcome.checks if not check.passed}


def catalogue(values, subject=lambda n: f"Lamp {n}", pages=20):
    return {f"{n}.html": (subject(n), {"Maker": f"Maker {'x' * n}", **values(n)}) for n in range(pages)}


def price(n):
    return {"Price": f"${20 + n}.99"}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda n, values: {"Price": "{{ product.price }}"}, '"Price"'),
        (lambda n, values: dict(zip(values, [*list(values.values())[1:], values["Author"]], strict=True)), '"Author"'),
    ],
    ids=["template code", "shifted by a row"],
)
def test_a_night_of_wrong_values_is_held(home, server, change, words):
    before, server.pages = library.rows(home), site(change)
    with pytest.raises(HeldBackError, match=words):
        library.run(home, server.url())
    assert library.rows(home) == before


def test_a_shop_wide_sale_and_its_end_pass_and_the_results_are_kept(home, server):
    server.pages = site(
        lambda n, values: {"Price": f"${6 + n / 2:.2f}", "Was": values["Price"], "You save": f"${6.5 + n / 2:.2f}"}
    )
    record = library.run(home, server.url())
    assert (library.book(0)[0], "Price", "$6.00") in library.current_facts(home)
    kept = {found["suite_name"]: found for found in json.loads(home.store.read(record.validations_key("extract")))}
    assert {result["result"]["element_count"] for result in kept["values of Price"]["results"]} == {len(BOOKS)}
    server.pages = site()
    library.run(home, server.url())
    assert library.current_facts(home) >= library.expected_facts(BOOKS)


@pytest.mark.parametrize(
    ("now", "failed"),
    [
        (lambda n: price(n) | ({"Maker": "${maker}"} if n < 1 else {}), "max_template_code_share: Maker"),
        (lambda n: price(n) | ({"Maker": "undefined"} if n < 1 else {}), "max_template_code_share: Maker"),
        (lambda n: {"Price": f"€{20 + n}.99"}, "max_type_change: Price"),
        (lambda n: {"Price": f"${20 + n}99"}, "max_range_change: Price"),
        (lambda n: {"Price": "$19.99"}, "max_variety_drop: Price"),
        (lambda n: price((n + 10) % 20), "max_swapped_share: Price"),
    ],
)
def test_each_kind_of_wrong_value_fails_its_own_check(now, failed):
    assert failures(judge_night(catalogue(price), catalogue(now))) == {failed}


def test_sizes_that_slip_by_a_row_are_held_though_all_are_alike():
    def sizes(first):
        return lambda n: {
            side: f"{40 + n + 30 * (first + m)} cm" for m, side in enumerate(["Depth", "Width", "Height"])
        }

    assert failures(judge_night(catalogue(sizes(0)), catalogue(sizes(1)))) == {"max_shifted_share: Depth"}


def test_many_changed_subjects_are_held_and_one_is_not():
    def renamed(pages):
        return catalogue(price, lambda n: "Winter sale" if n < pages else f"Lamp {n}")

    assert judge_night(catalogue(price), renamed(1)).passed
    [check] = [check for check in judge_night(catalogue(price), renamed(4)).checks if not check.passed]
    assert '4 of 20 pages: on 0.html, "Lamp 0" became "Winter sale"' in check.explain()


@pytest.mark.parametrize(
    ("then", "now"),
    [
        (price, lambda n: {"Price": f"${19 + n}.99"}),
        (price, lambda n: {"Price": f"${20 + n}.99 ${10 + n}.99"}),
        (price, lambda n: price(n) | {"Stock": "{{ stock }}", "SKU": f"A-{n}"}),
        (lambda n: {"Delivery": "$4.99"}, lambda n: {"Delivery": "Free"}),
        (lambda n: {"Left": str(n + 1)}, lambda n: {"Left": str(n % 2 * (n + 1))}),
        (lambda n: {"Rank": str(n + 1)}, lambda n: {"Rank": str(20 - n)}),
        (
            lambda n: {"Close": f"${50 + n}.10", "Day before": f"${50 + n}.00"},
            lambda n: {"Close": f"${50 + n}.25", "Day before": f"${50 + n}.10"},
        ),
    ],
    ids=[
        "a dollar off",
        "struck-out price",
        "more is found",
        "free delivery",
        "half sells out",
        "ranks",
        "yesterday's figure",
    ],
)
def test_an_ordinary_change_passes(then, now):
    assert failures(judge_night(catalogue(then), catalogue(now))) == set()


def listing(lamps, name=lambda n: f"Lamp {n}", cost=lambda n: n):
    """Ten cards to a page."""
    return [
        Row(f"page-{place // 10}", name(n), label, value, item=place % 10)
        for place, n in enumerate(lamps)
        for label, value in {"url": f"/lamps/{n}", "price": f"${20 + cost(n) * 7 % 40}.99"}.items()
    ]


@pytest.mark.parametrize(
    ("now", "failed"),
    [
        (listing(range(-10, 30)), set()),
        (listing(range(40), cost=lambda n: 3 * n + 1), {"max_swapped_share: price"}),
        (listing(range(40), name=lambda n: f"Lamp {n}" if n % 4 else "Add to basket"), {"max_subject_change: items"}),
    ],
    ids=["new cards push the rest on", "prices of other cards", "a button as the name"],
)
def test_a_listings_items_are_followed_by_name(now, failed):
    assert failures(judge_rows(listing(range(40)), now, {})) == failed


def test_a_tables_records_are_followed_by_name_and_may_not_slip_by_a_column():
    def table(order, first):
        cells = {n: [f"Player {n}", *(f"{n}.{m}" for m in range(first, first + 3))] for n in order}
        return [
            Row("team", "The team", label, value, record=place)
            for place, n in enumerate(order)
            for label, value in zip(["Name", "Speed", "Power", "Skill"], cells[n], strict=True)
        ]

    assert judge_rows(table(range(1, 20), 1), table(range(20, 0, -1), 1), {}).passed
    assert failures(judge_rows(table(range(1, 20), 1), table(range(1, 20), 2), {})) == {"max_shifted_share: Speed"}


def test_rows_are_counted_across_batches(monkeypatch):
    monkeypatch.setattr("openceres.pipeline.gates.expectations.BATCH_ROWS", 15)
    outcome = judge_night(catalogue(price), catalogue(lambda n: {"Price": f"€{n}.50" if n % 4 else f"${n + 9}"}))
    assert [(check.name, check.observed) for check in outcome.checks if not check.passed] == [("max_type_change", 0.75)]


def test_the_benchmarks_shop_passes_and_fails_when_broken():
    shop = Shop(12, random.Random(0))
    then = shop.shown()
    shop.advance()
    assert judge_night(then, shop.shown()).passed
    assert not judge_night(then, shop.broken("Values slip by one row", 0.5)).passed
