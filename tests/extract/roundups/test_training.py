import json
from dataclasses import replace
from math import log

import pytest

from openceres.errors import InputError
from openceres.extract.roundups.extractor import ListExtractor
from openceres.extract.roundups.items import LabelledPage
from openceres.extract.roundups.model import SHIPPED, ListModel, Scorer
from openceres.extract.roundups.regression import Observation, fit
from openceres.extract.roundups.training import Lesson, retrain
from openceres.hints.lists import ListSettings
from tests.extract.roundups.layouts import KETTLES, LAMPEN, html_of, page_of, products_in

WITH_NOTE = (
    '<h2>{name}</h2>{p}<p class="note">Stock changes often, so sample {n} may differ from the one in your shop.</p>'
    '<p><a href="{link}">{buy}</a></p>'
)


def retrained(tmp_path, *pages):
    (tmp_path / "model.json").write_text(retrain(pages, ListModel.load()).to_json())
    return ListExtractor(ListSettings(model=tmp_path / "model.json"), screen=False)


def test_a_correction_on_one_page_carries_over_to_its_template_and_harms_no_other(tmp_path):
    shipped, page = ListExtractor(), page_of(html_of(KETTLES, WITH_NOTE))
    unseen = page_of(html_of(LAMPEN, WITH_NOTE))
    assert products_in(shipped.extract(unseen))[0].review[-1].startswith("Stock changes")
    corrected = [replace(item, review=item.review[:-1]) for item in shipped.items(page)]
    extractor = retrained(tmp_path, LabelledPage("notes", page, corrected))
    assert products_in(extractor.extract(unseen)) == LAMPEN.products
    assert products_in(extractor.extract(page_of(html_of(layout="cards of divs")))) == KETTLES.products
    assert extractor.model_id != shipped.model_id


def test_items_that_the_model_missed_can_be_taught(tmp_path):
    layout = '<div class="x">{name}</div>{p}'
    page, unseen = (page_of(html_of(article._replace(title="Shelf"), layout)) for article in (KETTLES, LAMPEN))
    assert ListExtractor(screen=False).items(unseen) == []
    items = ListExtractor(ListSettings(selectors={"product_name": ".x"})).items(page)
    found = products_in(retrained(tmp_path, LabelledPage("notes", page, items)).extract(unseen))
    assert found == [product._replace(link="") for product in LAMPEN.products]


def test_the_shipped_weights_are_those_of_the_features_that_the_code_computes():
    page = page_of(html_of())
    lesson, model = Lesson.of(LabelledPage("notes", page, ListExtractor().items(page))), ListModel.load()
    for scorer, examples in ((model.name, lesson.names), (model.review, lesson.reviews), (model.link, lesson.links)):
        assert set(scorer.weights) == {name for name in examples[0].features if name.isidentifier()}
    assert SHIPPED.stat().st_size < 10_000


def test_a_weak_prior_gives_the_log_odds():
    examples = [
        Observation({"x": x}, label) for x, labels in ((0, "nnny"), (1, "nyyy")) for label in map("y".__eq__, labels)
    ]
    scorer = fit(examples, {}, None, spread=100)
    assert (scorer.bias, scorer.weights["x"]) == pytest.approx((log(1 / 3), log(9)), abs=0.01)
    assert scorer.probabilities([{"x": 0}, {"x": 1}]) == pytest.approx([0.25, 0.75], abs=0.01)
    assert fit(examples, {"x": -1}, None).weights == {"x": 0}


def test_a_weight_that_no_example_bears_on_stays_as_it_was():
    prior = Scorer(bias=0, weights={"x": 0, "y": 3})
    assert fit([Observation({"x": 1}, True)], {}, prior).weights["y"] == 3


@pytest.mark.parametrize("content", [None, "", "[]", json.dumps(json.loads(SHIPPED.read_text()) | {"format": 2})])
def test_a_model_file_that_cannot_be_used_says_how_to_make_one(tmp_path, content):
    if content is not None:
        (tmp_path / "model.json").write_text(content)
    with pytest.raises(InputError, match="openceres lists train"):
        ListExtractor(ListSettings(model=tmp_path / "model.json"))
