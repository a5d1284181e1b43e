from openceres.evaluation.datasets.detail import find_sites
from openceres.evaluation.systems.weir.distances import value_distances
from openceres.evaluation.systems.weir.integration import integrate
from openceres.evaluation.systems.weir.rules import Column, WeirRule
from openceres.evaluation.systems.weir.system import run_weir
from tests.support.films import film, title, write_labelled_site


def column(site, field):
    return Column(site, WeirRule("", "", field), {}, frozenset({("tape", field)}))


def test_only_attributes_that_two_sites_share_are_extracted_each_under_its_own_label(tmp_path):
    write_labelled_site(tmp_path / "film-a", range(8))
    write_labelled_site(tmp_path / "film-strangers", range(12, 16))
    pages = write_labelled_site(tmp_path / "film-b", range(4, 10)) / "pages"
    for n in range(4, 10):
        (pages / f"{n:04}.htm").write_text(
            f"<h2>{title(n)}</h2><p><b>Regie</b> {film(n)['Directed by'].upper()}</p><p><b>Farbe</b> Ton {'xy'[n % 2]}"
        )
    found = run_weir(find_sites(tmp_path))
    triples = {site: {(f.subject, f.predicate, f.object) for f in found[site][max(found[site])]} for site in found}
    assert triples == {"film-a": {(title(7), "Directed by", "Dora Dh")}, "film-b": {(title(9), "Regie", "DORA DJ")}}
    assert all(len(facts) == 1 for facts in found["film-a"].values())


def test_values_are_compared_by_type():
    first = ["1.96 m", "205 lbs", "July 20, 1975", "1,200", "abcd"]
    second = ["196 cm", "93 kg", "1975-07-20", "1300", "ABCE"]
    assert value_distances(first, second).diagonal().tolist() == [0, 0, 0, 1, 0.25]


def test_a_rule_that_overlaps_a_better_one_is_weak():
    good, weak, b1, b2 = column("a", 1), column("a", 1), column("b", 1), column("b", 2)
    assert integrate([(good, b1), (weak, b2)]) == [[good, b1]]


def test_an_attribute_closes_when_it_would_take_two_rules_of_a_site():
    a1, a2, b, c, d = column("a", 1), column("a", 2), column("b", 1), column("c", 1), column("d", 1)
    assert integrate([(a1, b), (b, c), (a2, b), (c, d)]) == [[a1, b, c]]
