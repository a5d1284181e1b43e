import pytest

from openceres.errors import InputError
from openceres.extract.learn.prior import PRIOR_FILE
from research.accuracy import folds, report
from research.accuracy.corpus import Benchmark, CorpusSite
from research.accuracy.errors import Error
from research.accuracy.running import SiteResult, extracted_facts
from research.publishers import fold_of, is_by
from research.training import prior_training
from tests.support import library
from tests.support.films import write_labelled_site


@pytest.mark.parametrize(
    "sites",
    [
        ("book-tern", "camera-tern", "tern-de-2021", "tern-charts-2026"),
        ("alder-en-2014", "birch-en-2014", "cedar-en-2014", "larch-en-2014"),
    ],
)
def test_sites_of_one_publisher_or_family_share_a_fold(sites):
    assert len(set(map(fold_of, sites))) == 1


def test_a_loose_page_is_known_by_its_host():
    assert [is_by(host, frozenset({"tern"})) for host in ("shop.tern.example", "lantern.example")] == [True, False]


@pytest.mark.slow
def test_a_fold_learns_from_none_of_its_publishers(tmp_path, monkeypatch):
    names = ["film-gull", "film-tern", "film-wren", "film-heron"]
    for name in names:
        write_labelled_site(tmp_path / "detail" / name, range(4), ("Directed by:", "Camera:", "Studio", "Running time"))
    (tmp_path / "corpus/open/listings/tern-en-2020/pages").mkdir(parents=True)
    trained_on, samples_of = [], prior_training.site_samples
    monkeypatch.setattr(prior_training, "site_samples", lambda site: trained_on.append(site.name) or samples_of(site))
    monkeypatch.setattr(prior_training, "_MADE_UP_SITES", 12)
    monkeypatch.setattr(folds, "MODELS", ["prior"])
    monkeypatch.setattr(folds, "_WEIGHTS", tmp_path / "weights")
    benchmark = Benchmark(tmp_path, tmp_path)
    [site] = benchmark.sites()
    folds.train_fold(benchmark, fold_of(site.name))
    assert set(trained_on) == set(names) - {"film-tern"}
    assert (folds.weights_for(site) / PRIOR_FILE).is_file()


@pytest.mark.slow
def test_an_open_site_is_read_with_its_folds_weights_and_a_sealed_one_with_the_shipped(tmp_path, home):
    library.write_pages(tmp_path / "stacks-en-2020/pages", range(6))
    site = CorpusSite(tmp_path / "stacks-en-2020", "detail", is_sealed=False)
    found = [extracted_facts(own) for own in (site, site._replace(is_sealed=True))]
    for facts in found:
        assert {(f["subject"], f["predicate"], f["object"]) for f in facts} == library.expected_facts(range(6))
    assert found[0] != found[1]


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
