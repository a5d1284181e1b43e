import json

import pytest

from openceres.extract.model.features import describe
from openceres.extract.model.inputs import Group, Landmark
from openceres.extract.model.words import rows_of, vectors
from openceres.extract.sample.outline import Origin
from openceres.extract.sample.reading import read_outlines, text_of
from openceres.extract.stating.figures import price_in
from openceres.extract.stating.subjects import bare_names
from openceres.page.reader import read_text
from tests.support.full_method import parse


def outlines(body, count=4):
    return read_outlines((page, read_text(page.root)) for page in parse(map(body, range(count))))


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("Posted {0} May 2021", ["Posted", "2 May 2021"]),
        ("{0} drawers", ["2", "drawers"]),
        ("199{0} · Oak · {0} kg", ["1992", "Oak", "2 kg"]),
        ("199{0} / Oak / {0} kg", ["1992", "Oak", "2 kg"]),
        ("199{0} – 200{0}", ["1992 – 2002"]),
        ("Legs: {0} turned", ["Legs:", "2 turned"]),
        ("Only ${0}.50 today", ["Only $2.50 today"]),
    ],
)
def test_a_text_splits_where_the_templates_words_or_marks_meet_varying_ones(text, parts):
    leaves = outlines(lambda n: f"<p>{text.format(n + 1)}</p>")[1].leaves
    assert [leaf.text for leaf in leaves] == parts
    assert text_of(leaves) == text.format(2)
    assert text_of(leaves[-1:]) == parts[-1]


def test_a_picture_is_a_leaf_where_it_stands_unless_it_is_the_templates():
    def body(n):
        return f"<img src=/logo.png><p>Before</p><div><a href=/z><img src=/{n}.jpg></a></div><p>After</p>"

    assert [(leaf.text, leaf.origin == Origin.PICTURE) for leaf in outlines(body)[1].leaves] == [
        ("Before", False),
        ("/1.jpg", True),
        ("After", False),
    ]


def test_a_leaf_knows_the_names_under_which_markup_states_it():
    data = json.dumps({"@type": "Product", "brand": {"name": "Velora"}, "offers": {"price": 1299.5}})
    script = f'<script type="application/ld+json">{data}</script>'
    [outline] = outlines(lambda _: f"{script}<p>VELORA</p><p>1.299,50 €</p><p>Oak</p>", 1)
    assert [leaf.declared for leaf in outline.leaves] == ["brand", "price", ""]


def test_a_cell_finds_its_header_past_a_span_and_a_panel_its_tab():
    table = "<table><tr><th>Year<th>Sold<tr><td rowspan=2>2021<td>7<tr><td>9</table>"
    [outline] = outlines(lambda _: f"<a href=#care>Care</a><a href=#size>Size</a>{table}<div id=care>Oil it</div>", 1)
    texts, [inputs] = [leaf.text for leaf in outline.leaves], describe([outline])
    assert texts[inputs.landmarks[texts.index("9"), Landmark.COLUMN_HEAD]] == "Sold"
    assert texts[inputs.landmarks[texts.index("Oil it"), Landmark.OPENER]] == "Care"


def test_an_optional_row_moves_no_value_to_another_slot():
    rows = ["<li><b>Award</b> Gold", "<li><b>Height</b> {}"]
    first, second, *_ = describe(outlines(lambda n: "<ul>" + "".join(rows[n % 2 :]).format(n)))
    assert first.groups[-1, Group.SLOT] == second.groups[-1, Group.SLOT] != first.groups[1, Group.SLOT]


@pytest.mark.parametrize("word", ["Gewicht", "productWeight", "вес товара", "重量"])
def test_words_of_like_meaning_lie_near_each_other_in_any_language(word):
    def nearness(other):
        one, two = (vectors(rows_of(text)).mean(0) for text in (word, other))
        return one @ two / (two @ two) ** 0.5

    assert nearness("weight") > max(map(nearness, ("newsletter", "author", "colour")))


@pytest.mark.parametrize(
    ("text", "price"), [("Now only 1 299,00 zł incl. tax", "1 299,00 zł"), ("37.99", "37.99"), ("$0.00", "")]
)
def test_a_price_is_its_amount(text, price):
    assert price_in(text) == price


def test_a_name_loses_only_the_shared_words_that_a_mark_sets_off():
    assert bare_names(["Alder - II | Stools", "Birch | Stools"], ["", ""]) == ["Alder - II", "Birch"]
    colleges = ["Alder College", "Birch College", "Cedar College"]
    assert bare_names(colleges, colleges) == bare_names(colleges, ["Colleges"] * 3) == colleges
