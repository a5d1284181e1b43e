"""Faults that hold a run on very few pages, and the right changes that resemble them."""

from datetime import datetime

import pytest

from benchmarks.gates import judge_night

pytestmark = pytest.mark.slow

WORDS = ["Ash", "Birch", "Cedar", "Douglas", "Elm", "Fir", "Gum", "Hazel", "Ironwood", "Juniper"]


def values(n):
    return {
        "Price": f"${20 + n}.99",
        "Last price": f"${20 + n}.49",
        "Brand": WORDS[n % 10],
        "Designer": f"{WORDS[n % 10]} {WORDS[n // 10 % 10]}son",
        "Released": f"{1960 + n % 60}-03-{13 + n % 15}",
        "Weight": f"{1 + n}.5 kg",
        "Stock": "In stock" if n % 4 else "Out of stock",
        "Reviews": str(n),
        "Left": str(1000 + n),
    }


def shop(changed=0, change=lambda n: {}, pages=100):
    return {f"{n}.html": (f"Lamp {n}", values(n) | (change(n) if n < changed else {})) for n in range(pages)}


def failures(then, now, published=None, **limits):
    return {check.key for check in judge_night(then, now, published, **limits).checks if not check.passed}


def zero(n):
    return {"Price": "$0.00"}


def trade(one, other):
    return lambda n: {one: values(n)[other], other: values(n)[one]}


@pytest.mark.parametrize(
    ("needed", "change", "failed"),
    [
        (1, lambda n: {"Designer": "<%= designer %>"}, ["template_code_share: Designer"]),
        (2, zero, ["range_change: Price"]),
        (2, lambda n: {"Price": f"${20 + n}99"}, ["range_change: Price"]),
        (2, lambda n: {"Weight": f"{1 + n},500 kg"}, ["range_change: Weight"]),
        (2, lambda n: {"Released": "1970-01-01"}, ["range_change: Released"]),
        (2, lambda n: {"Price": f"£{20 + n}.99"}, ["type_change: Price"]),
        (2, trade("Brand", "Designer"), ["shifted_share: Brand", "shifted_share: Designer"]),
        (2, lambda n: {"Weight": values(n)["Released"], "Released": "2001-02-13"}, ["shifted_share: Weight"]),
        (2, lambda n: values(n + 51), ["swapped_share: Designer"]),
        (6, lambda n: {"Price": "Members only"}, ["type_change: Price"]),
        (6, lambda n: {"Brand": "n/a"}, ["variety_drop: Brand"]),
    ],
    ids=["code", "zero", "cents", "grams", "no date", "currency", "traded", "misplaced", "copied", "worded", "merged"],
)
def test_a_fault_is_held_from_as_few_values_as_tell_it_from_chance(needed, change, failed):
    assert failures(shop(), shop(needed - 1, change)) == set()
    assert failures(shop(), shop(needed, change)) == {f"max_{key}" for key in failed}


def test_a_far_leap_is_held_on_two_pages_of_a_small_site():
    assert failures(shop(pages=12), shop(2, lambda n: {"Price": f"${900 + n}.00"}, 12)) == {"max_range_change: Price"}


@pytest.mark.parametrize(
    ("changed", "change"),
    [
        (2, lambda n: {"Price": values(1 - n)["Price"]}),
        (2, lambda n: {"Designer": values(1 - n)["Designer"]}),
        (3, lambda n: {"Price": f"${(20 + n) / 10:.2f}"}),
        (5, lambda n: {"Reviews": str(100 * n)}),
        (5, trade("Reviews", "Left")),
        (5, trade("Price", "Last price")),
        (10, lambda n: {"Stock": "Discontinued"}),
        (100, lambda n: {} if n % 10 else {"Brand": "Nova"}),
    ],
    ids=[
        "prices swap",
        "one text swaps",
        "90% off",
        "counts jump",
        "counts trade",
        "a price returns",
        "a new status",
        "a renamed brand",
    ],
)
def test_a_right_change_that_resembles_a_fault_passes(changed, change):
    assert failures(shop(), shop(changed, change)) == set()


@pytest.mark.parametrize("change", [{"Price": "$0.00"}, {"Price": "Sold out"}, {"Designer": "null"}])
def test_what_the_site_already_showed_is_no_sign(change):
    assert failures(shop(3, lambda n: change), shop(5, lambda n: change)) == set()


def test_one_odd_value_that_got_through_does_not_excuse_the_next():
    assert failures(shop(1, zero), shop(3, zero)) == {"max_range_change: Price"}


def test_a_field_that_changes_often_may_take_a_new_value_on_many_pages():
    since = {
        (page, label, value): datetime(2025, 1, 2 if label == "Brand" else 1)
        for page, (_, shown) in shop().items()
        for label, value in shown.items()
    }
    assert failures(shop(), shop(10, lambda n: {"Brand": "Nova"}), since) == set()


def test_a_large_site_is_allowed_more():
    assert failures(shop(pages=2000), shop(3, zero, 2000)) == set()
    assert failures(shop(pages=2000), shop(4, zero, 2000)) == {"max_range_change: Price"}


@pytest.mark.parametrize(("limit", "passes"), [(None, True), (0.2, True), (0.05, False), (0.03, False)])
def test_only_a_raised_limit_sets_the_signs_aside(limit, passes):
    assert judge_night(shop(), shop(2, zero), max_range_change=limit).passed == passes


def test_evidence_against_one_predicate_leaves_the_limit_of_another():
    now = shop(4, lambda n: {"Reviews": "90000"} | (zero(n) if n < 2 else {}))
    assert failures(shop(), now) == {"max_range_change: Price"}


def test_the_hold_quotes_a_value_with_the_sign():
    now = shop(3, lambda n: zero(n) if n else {"Price": "$1.99"})
    [check] = [check for check in judge_night(shop(), now).checks if not check.passed]
    assert "expected at most 0.01, saw 0.02" in check.explain()
    assert '2 of 100 pages: on 1.html, "$21.99" became "$0.00"' in check.explain()


@pytest.mark.parametrize(
    ("pages", "changed", "name", "passes"),
    [
        (100, 2, lambda n: "Page not found", False),
        (100, 2, lambda n: "Lamp", True),
        (100, 5, lambda n: WORDS[n], True),
        (12, 4, lambda n: f"Lamp {n} in oak", True),
        (12, 4, lambda n: WORDS[n], False),
        (7, 4, lambda n: f"Lamp {n} | Shop", False),
    ],
    ids=["a banner", "variants merge", "a few new names", "a few edits", "a third are new", "most are edited"],
)
def test_subjects_may_be_edited_but_not_become_one(pages, changed, name, passes):
    then = shop(pages=pages)
    now = then | {f"{n}.html": (name(n), values(n)) for n in range(changed)}
    assert failures(then, now) == (set() if passes else {"max_subject_change: pages"})
