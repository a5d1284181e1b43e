from pathlib import Path

import pytest
from pydantic import ValidationError

from openceres.extract.roundups.extractor import ListExtractor
from openceres.hints.lists import ListSettings
from tests.extract.roundups.layouts import KETTLES, Product, html_of, page_of, products_in

TERSE = """<h1>Shelf</h1><span class="t">Intro</span>
<div><a class="b" href="/a"><img></a><span class="n">1. alpha</span><span class="t">fine</span><a href="/x">x</a></div>
<div><span class="n">2. beta</span><div class="t"><p>good</p><p>cheap</p></div>
<p class="b"><a href="/b">go</a></p></div>
"""


def extractor(**selectors):
    return ListExtractor(ListSettings(selectors=selectors))


def test_selectors_find_what_the_model_would_not():
    assert ListExtractor().extract(page_of(TERSE)) == []
    facts = extractor(product_name=".n", review_text=".t", purchase_link=".b").extract(page_of(TERSE))
    assert products_in(facts) == [Product("alpha", ["fine"], "/a"), Product("beta", ["good", "cheap"], "/b")]
    assert {fact.confidence for fact in facts} == {1}


def test_the_model_supplies_the_attributes_that_have_no_selector():
    page = page_of(html_of(layout="ranked sections"))
    assert products_in(extractor(product_name="section h2").extract(page)) == KETTLES.products


def test_one_selector_replaces_one_attribute():
    found = products_in(extractor(review_text="h2 + p").extract(page_of(html_of(after=""))))
    assert found == [product._replace(review=product.review[:1]) for product in KETTLES.products]


def test_a_page_where_the_name_selector_matches_once_is_not_a_list():
    assert extractor(product_name="h1").extract(page_of(html_of())) == []


def test_the_model_id_changes_with_the_selectors():
    assert (
        len({extractor().model_id, extractor(product_name="h2").model_id, extractor(product_name="h3").model_id}) == 3
    )


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        ({"selectors": {"product_name": "h2 >"}}, "not a CSS selector"),
        ({"selectors": {"product_name": "a::text"}}, "not a CSS selector"),
        ({"selectors": {"product_name": ""}}, "not a CSS selector"),
        ({"selectors": {"product_name": "svg|a"}}, "namespace"),
        ({"selectors": {"price": "b"}}, "Extra inputs"),
        ({"model": "a.json", "markuplm": "b"}, "keep one"),
        ({"markuplm": "b", "selectors": {"product_name": "h2"}}, "keep one"),
    ],
)
def test_settings_that_cannot_work_are_refused(block, complaint):
    with pytest.raises(ValidationError, match=complaint):
        ListSettings(**block)


def test_relative_paths_start_at_the_given_folder():
    assert ListSettings(model="m.json").relative_to(Path("/home")).model == Path("/home/m.json")
    assert ListSettings(model="/m.json").relative_to(Path("/home")).model == Path("/m.json")
