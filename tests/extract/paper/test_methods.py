from dataclasses import replace

import pytest

from openceres.errors import InputError
from openceres.extract.method import Example, MethodOptions
from openceres.extract.paper.ceres import CeresMethod
from openceres.extract.paper.colon import ColonMethod
from openceres.extract.paper.method import PaperMethod
from openceres.extract.seed_index import Seed, SeedIndex
from openceres.page.document import parse_page
from openceres.page.render import Renderer
from tests.support.crawling import needs_browser
from tests.support.films import confident, director_seeds, film, film_html, film_sample, learn, sample_of, title

PAPER, CERES, COLON = (method(MethodOptions()) for method in (PaperMethod, CeresMethod, ColonMethod))


@pytest.fixture(scope="module")
def learned():
    return learn(PAPER, film_sample(), director_seeds(range(6)))


def triples(extractor, html):
    return [(fact.subject, fact.predicate, fact.object) for fact in confident(extractor, html)]


def test_one_seed_predicate_yields_all_four_on_an_unseen_page(learned):
    assert triples(learned[0], film_html(12)) == [(title(12), *pair) for pair in film(12).items()]
    assert [fact.relation for fact in confident(learned[0], film_html(12))] == ["director", None, None, None]


@needs_browser
def test_a_partly_rendered_sample_gives_the_same_facts():
    sample = film_sample()
    with Renderer() as renderer:
        sample[:4] = [replace(sampled, boxes=renderer.boxes(sampled.page)) for sampled in sample[:4]]
    extractor, _ = learn(PAPER, sample, director_seeds(range(6)))
    assert triples(extractor, film_html(12)) == [(title(12), *pair) for pair in film(12).items()]


def test_a_fact_cites_its_subject_label_and_value(learned):
    page = parse_page(film_html(12).encode())
    fact = confident(learned[0], film_html(12))[1]
    cited = [page.root.xpath(path)[0].text for path in (fact.subject_xpath, fact.label_xpath, fact.xpath)]
    assert cited == [title(12), "Camera", "Carl Cm"]


def test_a_label_that_is_not_on_the_page_is_never_a_predicate(learned):
    html = film_html(12).replace("Camera", "Music:")
    assert "Camera" not in [fact.predicate for fact in learned[0].extract(parse_page(html.encode()))]
    assert learned[0].unfamiliar_labels(parse_page(html.encode())) == {"Music"}


def test_agreement_is_high_for_true_labels_and_low_for_noise(learned):
    assert (learned[1].trial.held_out, learned[1].trial.agreed) == (8, 8)
    sample = film_sample()
    pairs = PAPER.candidates(sample)
    noise = [Example(pair.id, "propagation", 1.0) for pair in pairs.pairs[::17]]
    trial = PAPER.train(sample, pairs, [], noise, SeedIndex()).trial
    assert trial.agreed < trial.held_out / 2


def test_the_order_of_the_sample_does_not_change_the_model(learned):
    assert learn(PAPER, film_sample()[::-1], director_seeds(range(6)))[1] == learned[1]


def test_a_template_without_seeds_gives_nothing_and_spoils_nothing():
    people = [f"<main><h2>Person {n}</h2><dl><dt>Studio</dt><dd><i>Place {n}</i></dd></dl></main>" for n in "abc"]
    extractor, _ = learn(PAPER, film_sample() + sample_of(*people, template=1), director_seeds(range(6)))
    assert triples(extractor, people[0]) == []
    assert len(triples(extractor, film_html(12))) == 4


@pytest.mark.parametrize("method", [PAPER, CERES, COLON])
def test_an_empty_page_gives_nothing_and_a_newer_model_is_refused(method):
    extractor, trained = learn(method, [*film_sample(), *sample_of("", template=1)], director_seeds(range(6)))
    assert extractor.extract(parse_page(b"")) == []
    with pytest.raises(InputError, match="newer"):
        method.extractor(trained.model | {"format": 99})


def test_ceres_gives_only_the_seeds_predicates_under_their_own_names():
    extractor, _ = learn(CERES, film_sample(labels=("Regie", "A", "B", "C")), director_seeds(range(6)))
    assert triples(extractor, film_html(12, ("Regie", "A", "B", "C"))) == [(title(12), "director", "Dora Dm")]


def test_ceres_does_not_take_list_members_that_the_seeds_lack_for_negatives():
    def page(n):
        return f"<h1>Film {n}</h1><p>Plot {n}</p><ul>{''.join(f'<li>Actor {n}{i}</li>' for i in range(6))}</ul>"

    seeds = SeedIndex(Seed(f"Film {n}", "actor", f"Actor {n}{i}") for n in "abcdef" for i in (1, 3))
    extractor, _ = learn(CERES, sample_of(*map(page, "abcdef")), seeds)
    assert [value for _, _, value in triples(extractor, page("z"))] == [f"Actor z{i}" for i in range(6)]


def test_colon_takes_the_closest_object_right_of_or_below_a_colon():
    def page(n):
        return (
            f"<h1>Shop</h1><h2>Kettle {n}</h2><p><i>Left {n}</i><b>Colour:</b><a>Red {n}</a><a>Blue {n}</a></p>"
            f"<h3>Care:</h3><p>Rinse {n}</p><p><b>Weight</b> {n} kg</p><title>Kettle {n}</title>"
        )

    extractor, _ = learn(COLON, sample_of(*map(page, "abc")), SeedIndex())
    assert triples(extractor, page("z")) == [("Kettle z", "Colour", "Red z"), ("Kettle z", "Care", "Rinse z")]


def test_colon_finds_the_subject_where_the_seeds_do():
    def page(n):
        return f"<h1>Offer {n}</h1><span>Kettle {n}</span><p><b>Colour:</b> Red {n}</p>"

    extractor, _ = learn(COLON, sample_of(*map(page, "abc")), SeedIndex([Seed("Kettle a", "colour", "Red a")]))
    assert triples(extractor, page("z")) == [("Kettle z", "Colour", "Red z")]
