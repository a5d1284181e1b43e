from types import SimpleNamespace

import pytest

from openceres.errors import InputError
from research.accuracy import report
from research.accuracy.corpus import Benchmark, CorpusSite
from research.accuracy.errors import Error
from research.accuracy.folds import networks_for
from research.accuracy.running import SiteResult, extracted_facts
from research.publishers import FOLDS, fold_of
from tests.support import library


@pytest.mark.parametrize(
    "sites",
    [
        ("book-tern", "camera-tern", "tern-de-2021", "tern-charts-2026"),
        ("alder-en-2014", "birch-en-2014", "cedar-en-2014", "larch-en-2014"),
    ],
)
def test_sites_of_one_publisher_or_family_share_a_fold(sites):
    assert len(set(map(fold_of, sites))) == 1


@pytest.mark.torch
def test_a_network_learns_from_no_publisher_of_its_fold(tmp_path, monkeypatch):
    pytest.importorskip("torch", reason="training needs torch")
    from research.model import members

    names = ["film-gull", "film-tern", "tern-en-2020", "film-wren", "film-heron"]
    monkeypatch.setattr(members, "known_pages", lambda site: [site])
    monkeypatch.setattr(members, "Curriculum", lambda sites, *_: SimpleNamespace(draw=dict(sites)))
    monkeypatch.setattr(members, "fit", lambda draw, *_: draw)
    monkeypatch.setattr(members, "trials_of", lambda _, unseen: {pages[0].name for pages in unseen})
    trained_on, tried_on = map(set, members.train_member([tmp_path / name for name in names], 1, fold_of("film-tern")))
    assert tried_on == set(names) - trained_on
    assert trained_on and trained_on == {name for name in names if fold_of(name) != fold_of("film-tern")}


@pytest.mark.slow
def test_an_open_site_is_read_by_its_folds_network_and_a_sealed_one_by_all(tmp_path, home):
    library.write_pages(tmp_path / "stacks-en-2020/pages", range(6))
    site = CorpusSite(tmp_path / "stacks-en-2020", "detail", is_sealed=False)
    sealed = site._replace(is_sealed=True)
    assert len(networks_for(sealed)) == FOLDS and networks_for(site) == [networks_for(sealed)[fold_of(site.name)]]
    for facts in map(extracted_facts, (site, sealed)):
        assert {(f["subject"], f["predicate"], f["object"]) for f in facts} == library.expected_facts(range(6))


def test_the_report_weighs_sites_alike_and_names_no_sealed_one(tmp_path, capsys):
    def result(name, f1, errors=(), is_sealed=False):
        return SiteResult(CorpusSite(tmp_path / name, "detail", is_sealed), {"f1": f1}, list(errors), f1 == 0)

    results = [
        result("large", 0.9, [Error("cut", 0.01, "a")] * 10),
        result("small", 0.5, [Error("label", 0.5, "b")]),
        result("secret", 0, is_sealed=True),
    ]
    for show in (report.print_open_sites, report.print_errors, report.print_scores):
        show(results)
    printed = " ".join(capsys.readouterr().out.split())
    assert printed.index("0.5 label") < printed.index("0.1 cut")
    assert "F1 0.700 (2) 0.000 (1)" in printed and "secret" not in printed


def test_a_missing_benchmark_is_explained(tmp_path):
    with pytest.raises(InputError, match=r"has no bench\.py"):
        Benchmark(tmp_path, tmp_path / "pages").unpack()
