import json
from dataclasses import replace

from typer.testing import CliRunner

from openceres.cli.main import app
from openceres.extract.learn.rows import learn_rows
from openceres.extract.method import SamplePage
from openceres.extract.repeats.networks import RepeatNetworks
from openceres.extract.repeats.survey import Survey
from openceres.extract.template.sample import AlignedSample
from openceres.lab.training import repeat_training
from tests.support.full_method import NAMES, basics, html, parse, table
from tests.support.shop import card, listing


def test_the_command_trains_networks_that_tell_a_listing_from_a_product_page(tmp_path, monkeypatch):
    monkeypatch.setattr(repeat_training, "_MADE_UP_SITES", 12)
    for name in ("LISTINGS", "NAMES", "RECORDS"):
        monkeypatch.setattr(repeat_training, name, replace(getattr(repeat_training, name), networks=1, steps=300))
    pages = tmp_path / "listings" / "stools" / "pages"
    pages.mkdir(parents=True)
    (tmp_path / "detail").mkdir()
    (pages / "0.html").write_text(listing(map(card, range(6))))
    (pages.parent / "gold.json").write_text(json.dumps({"0.html": [{"name": f"{name} Stool"} for name in NAMES[:6]]}))
    command = ["evaluate", "repeats", str(tmp_path), "--out", str(tmp_path / "out.json")]
    assert "in the name of no site" in str(CliRunner().invoke(app, [*command, "--without", "chairs"]).exception)
    assert CliRunner().invoke(app, command).exit_code == 0

    networks = RepeatNetworks.from_data(json.loads((tmp_path / "out.json").read_text()))
    samples = (
        AlignedSample([SamplePage(page)])
        for page in parse([listing(map(card, range(3, 10))), html("Alder", table(basics(0)))])
    )
    assert [len(learn_rows(Survey(sample), networks).listings.listings) for sample in samples] == [1, 0]
