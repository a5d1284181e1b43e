import json
from dataclasses import replace

from openceres.extract.learn.page_rows import learn_rows
from openceres.extract.method import SamplePage
from openceres.extract.repeats.networks import shipped_networks
from openceres.extract.repeats.survey import Survey
from openceres.extract.template.sample import AlignedSample
from openceres.extract.weights import using_weights
from research.training import repeat_training
from research.weights import train
from tests.support.full_method import NAMES, basics, html, parse, table
from tests.support.shop import card, listing


def test_trained_networks_tell_a_listing_from_a_product_page(tmp_path, monkeypatch):
    monkeypatch.setattr(repeat_training, "_MADE_UP_SITES", 12)
    for name in ("LISTINGS", "NAMES", "RECORDS"):
        monkeypatch.setattr(repeat_training, name, replace(getattr(repeat_training, name), networks=1, steps=300))
    pages = tmp_path / "listings" / "stools" / "pages"
    pages.mkdir(parents=True)
    (tmp_path / "detail").mkdir()
    (pages / "0.html").write_text(listing(map(card, range(6))))
    (pages.parent / "gold.json").write_text(json.dumps({"0.html": [{"name": f"{name} Stool"} for name in NAMES[:6]]}))
    train("repeats", tmp_path, tmp_path / "out")
    with using_weights(tmp_path / "out"):
        networks = shipped_networks()
    assert networks is not shipped_networks()
    samples = (
        AlignedSample([SamplePage(page)])
        for page in parse([listing(map(card, range(3, 10))), html("Alder", table(basics(0)))])
    )
    assert [len(learn_rows(Survey(sample), networks).listings.listings) for sample in samples] == [1, 0]
