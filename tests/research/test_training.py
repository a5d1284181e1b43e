import json
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from openceres.extract.learn.marking import mark_sample
from openceres.extract.model.network import Arithmetic, Network, Shape
from openceres.extract.model.roles import Role
from openceres.extract.model.trust import confidences
from openceres.extract.model.weights import load_networks, save_networks, using_networks
from openceres.page.reader import read_text
from research.model.calibration import UNFITTED, Trial, fitted_trust
from research.model.curriculum import Curriculum, Mix
from research.model.gold import known_pages
from research.model.made.sites import made_up_site
from research.model.made.topics import material_of
from research.model.variation import Site, transplanted, varied
from research.model.written.reading import SITES, WrittenSite
from tests.support.full_method import NAMES, basics, html, maker, parse, table

SMALL = Shape(state=32, message=8, hidden=32, rounds=2, word=8, pair=16)
MAIN = "/html/body/div[1]"


def sales(n):
    return [[str(2020 + k), maker(n + k + 1)] for k in range(2)]


def document(n):
    rows = "".join(f"<tr><td>{year}<td>{dealer}" for year, dealer in sales(n))
    return html(NAMES[n], f"<p>${40 + n}.50</p>{table(basics(n))}<table><tr><th>Year<th>Dealer{rows}</table>")


def spots(n):
    def at(path, text):
        return {"text": text, "nodes": [[f"{MAIN}/{path}", text]]}

    unnamed = {"text": "", "nodes": []}
    facts = [
        {"section": unnamed, "label": at(f"table[1]/tr[{k}]/th", label), "value": at(f"table[1]/tr[{k}]/td", value)}
        for k, (label, value) in enumerate(basics(n).items(), 1)
    ]
    columns = [at(f"table[2]/tr[1]/th[{k}]", label) for k, label in enumerate(("Year", "Dealer"), 1)]
    rows = [[at(f"table[2]/tr[{r}]/td[{k}]", own) for k, own in enumerate(row, 1)] for r, row in enumerate(sales(n), 2)]
    return {
        "subject": at("h1", NAMES[n]),
        "facts": facts,
        "bare": [at("p", f"${40 + n}.50") | {"kind": "price"}],
        "records": [{"heading": unnamed, "columns": columns, "rows": rows}],
        "items": [],
        "ignored": [],
    }


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stools")
    (folder / "pages").mkdir()
    for n in range(6):
        (folder / "pages" / f"{n}.html").write_text(document(n))
    (folder / "spots.json").write_text(json.dumps({f"{n}.html": spots(n) for n in range(6)}))
    return known_pages(folder)


def stated(page):
    """Each labelled value, with its label."""
    texts = {leaf.truth.run: leaf.text.rstrip(":") for leaf in page.leaves}
    return {(texts[leaf.truth.label], leaf.text) for leaf in page.leaves if leaf.truth.roles == {Role.VALUE}}


def test_the_corpus_labels_are_found_among_the_leaves(labelled):
    assert stated(labelled[1]) == set(basics(1).items())
    assert [leaf.text for leaf in labelled[1].leaves if leaf.truth.is_subject] == [NAMES[1]]
    assert [leaf.text for leaf in labelled[1].leaves if leaf.truth.row] == [own for row in sales(1) for own in row]


def test_a_variation_keeps_each_value_with_its_label(labelled):
    site, rng = Site.of(labelled), Random(0)
    pages = [page for _ in range(30) for page in varied(site, lambda: site, rng)]
    assert set().union(*map(stated, pages)) == set().union(*map(stated, labelled))
    assert len({tuple(leaf.branch.tag for leaf in page.leaves) for page in pages}) > 10


def test_transplanted_content_keeps_its_facts_and_takes_the_hosts_menus(labelled):
    hosts = [page._replace(leaves=[replace(leaf, text="host") for leaf in page.leaves]) for page in labelled]
    page = transplanted(labelled, hosts)[1]
    assert stated(page) == stated(labelled[1])
    assert {leaf.text for leaf in page.leaves if not leaf.truth.run} == {"host"}


def test_made_up_sites_have_every_role_and_only_the_facts_of_their_material(labelled):
    materials, rng = [material_of(labelled)], Random(0)
    pages = [page for _ in range(40) for page in made_up_site(materials, rng)]
    assert {
        role for page in pages for leaf in page.leaves if len(leaf.truth.roles) == 1 for role in leaf.truth.roles
    } == {*Role}
    codes = [value for page in pages for label, value in stated(page) if label == "Code" and value.startswith("QX-4")]
    assert len(codes) > 20 and {code[:7] for code in codes} <= {basics(n)["Code"] for n in range(6)}


def test_every_written_site_has_pages_with_a_subject_or_rows():
    for path in sorted(SITES.iterdir()):
        pages = WrittenSite(path).pages(Random(0))
        assert pages, path.name
        assert any(leaf.truth.is_subject or leaf.truth.row for leaf in pages[0].leaves), path.name


def test_trust_is_the_share_of_like_values_that_were_right():
    doubted, plain = np.eye(2, dtype=np.float32)
    trust = fitted_trust(
        [Trial(doubted, n < 30, 1) for n in range(100)] + [Trial(plain, n < 90, 1) for n in range(100)]
    )
    chances = confidences([Network(Arithmetic(trust), SMALL)], np.array([doubted, plain]))
    assert chances == pytest.approx([0.3, 0.9], abs=0.02)


@pytest.mark.torch
def test_a_trained_network_reads_new_pages_with_numpy_alone(labelled, tmp_path):
    torch = pytest.importorskip("torch", reason="training needs torch")
    from research.model.arithmetic import Differentiable
    from research.model.fitting import Recipe, fit

    curriculum = Curriculum([("stools", labelled)], Mix(4, written_sites=2, made_up_sites=4, shares=(16, 2, 1, 1)))
    weights = fit(curriculum.draw, SMALL, Recipe(steps=200, pages=2, rate=0.03, matrix_rate=0.02, dropout=0, masking=0))
    inputs, arithmetic = curriculum.draw(np.random.default_rng(0)).inputs, Differentiable(0, 0)
    arithmetic.weights = {name: torch.from_numpy(own) for name, own in weights.items()}
    trained, plain = (Network(own, SMALL).verdicts(inputs)[0].roles for own in (arithmetic, Arithmetic(weights)))
    assert np.allclose(trained.numpy(), plain, atol=0.3)

    save_networks([{**weights, **UNFITTED}], SMALL, tmp_path / "weights.npz")
    with using_networks(load_networks(tmp_path / "weights.npz")):
        pages = parse([*map(document, range(4, 10)), ""])
        *results, empty = mark_sample((page, read_text(page.root)) for page in pages)
    cells = {(r, *cell) for r, row in enumerate(sales(9), 1) for cell in zip(("Year", "Dealer"), row, strict=True)}
    assert (results[-1].subject, empty.facts) == (NAMES[9], [])
    assert {(fact.record, fact.predicate, fact.object) for fact in results[-1].facts} == {
        (None, "price", "$49.50"),
        *((None, *pair) for pair in basics(9).items()),
        *cells,
    }
