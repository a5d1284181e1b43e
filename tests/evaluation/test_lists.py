import json
from dataclasses import astuple, replace
from random import Random

import pytest

from openceres.errors import InputError
from openceres.evaluation.datasets.roundups import read_list_benchmark
from openceres.evaluation.scoring.list_items import score_items
from openceres.evaluation.scoring.list_nodes import random_labels, score_nodes
from openceres.evaluation.systems import list_systems
from openceres.extract.roundups.extractor import ListExtractor
from openceres.extract.roundups.items import LabelledPage
from openceres.extract.roundups.nodes import labels_of
from openceres.hints.lists import ListSettings
from tests.extract.roundups.layouts import KETTLES, LAMPEN, html_of, page_of

# Ten text nodes: the heading is 0, and the items are 1 to 3, 4 to 6 and 7 to 9.
TINY = "<h1>T</h1>" + "".join(f'<h2>Best: {name}</h2><p>very {name}</p><a href="/{name}">go</a>' for name in "xyz")


def tiny(site="a"):
    page = page_of(TINY)
    selectors = {"product_name": "h2", "review_text": "p", "purchase_link": "a"}
    return LabelledPage(site, page, ListExtractor(ListSettings(selectors=selectors)).items(page))


def test_node_scores_worked_out_by_hand():
    found = {"begin": {1, 4}, "product_name": {0, 1, 4, 7}, "review_text": {2}, "purchase_link": set()}
    report = score_nodes([(tiny(), found)])
    assert astuple(report.begin) == pytest.approx((1, 2 / 3, 0.8))
    assert report.segmentation.f1 == pytest.approx((0.8 + 14 / 15) / 2)
    assert [score.f1 for score in report.by_attribute.values()] == pytest.approx([6 / 7, 0.5, 0])
    # Of 36 pairs, 9 share a true segment, 18 a found one and 9 both; chance would give 4.5.
    assert report.ari == pytest.approx((9 - 4.5) / (13.5 - 4.5))
    # The found segments merge true ones, so the shared information is their entropy, 0.6365, against ln 3.
    assert report.nmi == pytest.approx(0.6365 / ((0.6365 + 1.0986) / 2), abs=1e-3)


def test_sites_count_equally_however_many_pages_they_have():
    right = [(page, labels_of(page.items)) for page in (tiny("a"), tiny("a"), tiny("a"))]
    assert score_nodes([*right, (tiny("b"), labels_of([]))]).attributes.f1 == 0.5


def test_the_random_baseline_marks_half_of_the_nodes():
    labels = random_labels(page_of("<p>x</p>" * 2000), Random(0))
    assert [len(nodes) / 2000 for nodes in labels.values()] == pytest.approx([0.5] * 4, abs=0.04)


def test_item_scores_worked_out_by_hand():
    page = tiny()
    x, y, _ = page.items
    found = [replace(x, name=replace(x.name, text="Best: x")), replace(y, offers=())]
    other = LabelledPage("a", page.page, [])
    assert score_items([(page, found), (other, []), (other, found)]) == pytest.approx(
        {"items": 0.8, "name": 0.8, "bare_name": 0.4, "review": 0.8, "link": 0.5}
        | {"attributes": 0.7, "false_list_pages": 0.5}
    )


@pytest.fixture
def benchmark(tmp_path):
    (tmp_path / "roundups").mkdir()
    gold, rows = {}, ["file\tkind\turl"]
    for site, article in {"a": KETTLES, "b": LAMPEN}.items():
        summary = "".join(f"<li>{product.name}</li>" for product in article.products)
        (tmp_path / f"roundups/{site}.html").write_text(html_of(article, before=summary), encoding="utf-8")
        items = [{"name": n, "name_field": n, "review": r, "links": [link]} for n, r, link in article.products]
        gold[f"{site}.html"] = {"items": items}
        rows.append(f"roundups/{site}.html\tround-up\thttps://www.{site}.example/")
    (tmp_path / "gold.json").write_text(json.dumps(gold))
    (tmp_path / "pages.tsv").write_text("\n".join(rows))
    return tmp_path


def test_benchmark_labels_land_on_the_item_and_not_on_the_summary(benchmark):
    pages = read_list_benchmark(benchmark)
    assert [page.site for page in pages] == ["a.example", "b.example"]
    assert {item.name.element.tag for page in pages for item in page.items} == {"h2"}


def test_cross_validation_never_trains_on_the_site_that_it_scores(benchmark, monkeypatch):
    seen, train = [], list_systems.train

    def watched(lessons):
        seen.append({lesson.labelled.site for lesson in lessons} & {"a.example", "b.example"})
        return train(lessons)

    monkeypatch.setattr(list_systems, "train", watched)
    result = list_systems.score_cross_validated(read_list_benchmark(benchmark), folds=10)
    assert seen == [{"b.example"}, {"a.example"}]
    assert result.items["items"] == 1


def test_one_site_cannot_be_cross_validated():
    with pytest.raises(InputError, match="two sites or more"):
        list_systems.cross_validate([tiny()], folds=2)
