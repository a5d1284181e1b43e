import pytest

from openceres.errors import InputError
from openceres.extract.method import MethodOptions
from openceres.extract.paper.embedding import DEFAULT_MODEL, EmbeddingFilter
from openceres.extract.paper.lexicon import Lexicon
from openceres.extract.paper.mentions import spellings
from openceres.extract.paper.method import PaperMethod
from openceres.extract.paper.supervision import annotate
from openceres.extract.seed_index import Seed, SeedIndex
from tests.support.films import director_seeds, film_sample, sample_of

GERMAN = ("Regisseur", "Kamera", "Studio", "Laufzeit")


def seed_labels(sample, seeds, **options):
    method = PaperMethod(MethodOptions(**options))
    found = method.candidates(sample)
    labels = method.align(sample, found, seeds).labels
    return [(found.pairs[x.pair].label, found.pairs[x.pair].value, x.relation) for x in labels]


def topics(sample, seeds):
    return [page.topic.subject for page in annotate(sample, SeedIndex(seeds))]


def test_a_known_fact_gets_the_predicate_that_the_lexicon_allows():
    assert seed_labels(film_sample(), director_seeds([1])) == [("Directed by", "Dora Db", "director")]


def test_another_language_needs_the_sites_own_terms():
    sample, seeds = film_sample(labels=GERMAN), director_seeds([1])
    assert seed_labels(sample, seeds) == []
    assert seed_labels(sample, seeds, lexicon={"Director": ["Regis"]}) == [("Regisseur", "Dora Db", "director")]


@pytest.mark.downloads
@pytest.mark.torch
def test_embeddings_need_no_terms_for_another_language():
    pytest.importorskip("transformers", reason="the extra `embeddings` is not installed")
    labels = seed_labels(film_sample(labels=GERMAN), director_seeds([1]), embedding_model=DEFAULT_MODEL)
    assert labels == [("Regisseur", "Dora Db", "director")]


def test_a_folder_without_a_model_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="embedding"):
        EmbeddingFilter(str(tmp_path))


@pytest.mark.parametrize(
    ("predicate", "label", "fits"),
    [
        ("https://schema.org/birthDate", "Born:", True),
        ("isbn_13", "ISBN-13", True),
        ("genres", "Style", True),
        ("phone", "Telephone", True),
        ("author", "by", True),
        ("author", "Hobby", False),
        ("format", "Information", False),
        ("監督", "総監督：", True),
        ("(?", "anything", False),
    ],
)
def test_lexicon(predicate, label, fits):
    assert Lexicon({})(predicate, label) is fits


@pytest.mark.parametrize(
    ("on_page", "in_seeds", "same"),
    [
        ("6 ft 5 in (1.96 m)", "6-5", True),
        ("205 lbs.", "205", True),
        ("http://www.college.test", "college.test", True),
        ("Tape (2001)", "TAPE", True),
        ("12 Angry Men", "12", False),
    ],
)
def test_spellings(on_page, in_seeds, same):
    assert bool(spellings(on_page) & spellings(in_seeds)) is same


def test_the_commonest_path_overrules_a_better_matching_entity_elsewhere():
    pages = [f"<h1>Film {n} (2001)</h1><p>Maker {n}</p><p>Drama</p><aside>Other {n}</aside>" for n in "abc"]
    seeds = [Seed(f"Film {n}", "director", f"Maker {n}") for n in "abc"]
    seeds += [Seed("Other c", "director", "Maker c"), Seed("Other c", "genre", "Drama")]
    assert topics(sample_of(*pages), seeds) == ["Film a (2001)", "Film b (2001)", "Film c (2001)"]


def test_menu_entries_and_years_are_no_topics():
    pages = [f"<a>Help</a><h1>Film {n}</h1><b>198{n}</b><p>Drama</p>" for n in range(6)]
    seeds = [Seed(name, "genre", "Drama") for name in ("Help", "1984", "Film 2")]
    assert topics(sample_of(*pages), seeds) == ["Film 2"]


def test_of_two_mentions_the_one_among_the_predicates_other_objects_comes_first():
    sample = sample_of("<h1>Tape</h1><p><a>Ann</a></p><ul><li>Ann</li><li>Bob</li></ul>")
    [page] = annotate(sample, SeedIndex([Seed("Tape", "actor", "Ann"), Seed("Tape", "actor", "Bob")]))
    assert {seed.object: fields for seed, fields in page.facts} == {"Ann": (2, 1), "Bob": (3,)}
