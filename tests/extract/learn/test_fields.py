import pytest

from openceres.extract.method import SamplePage
from openceres.extract.seed_index import Seed
from tests.support.full_method import NAMES, basics, learn, parse, site, table
from tests.support.shop import believed

WOODS = ["Oak", "Ash", "Yew"]


def line(n, mark=" · "):
    return mark.join([str(1961 + 4 * n), WOODS[n % 3], f"{3 + n} kg"])


def bare(text, seeds=(), css="info"):
    """Each page's values without a label. Each is a part of the text at its xpath."""
    pages = parse(site(lambda n: f'<p class="{css}">{text(n)}</p>{table(basics(n))}'))
    extractor = learn([SamplePage(page) for page in pages], seeds)
    found = [[fact for fact in believed(extractor, page) if fact.basis != "label"] for page in pages]
    for page, facts in zip(pages, found, strict=True):
        assert all(fact.object in "".join(page.root.xpath(fact.xpath)[0].itertext()) for fact in facts)
    return [{fact.predicate: fact.object for fact in facts} for facts in found]


@pytest.mark.parametrize("mark", [" · ", "•", " | ", " / ", " – "])
def test_each_field_of_a_text_is_a_value_with_a_name_of_its_own(mark):
    assert bare(lambda n: line(n, mark))[1] == {"year": "1965", "note": "Ash", "weight": "4 kg"}


def test_a_field_may_be_marked_up_and_hold_a_range():
    found = bare(lambda n: f"{1961 + n} – {1971 + n} · <b>{WOODS[n % 3]}</b>")
    assert found[1] == {"years": "1962 – 1972", "note": "Ash"}


def test_a_text_that_lacks_a_field_gives_none_in_anothers_place():
    found = bare(lambda n: "1969 · 5 kg" if n == 2 else line(n))
    assert (found[1]["weight"], found[2]) == ("4 kg", {"year": "1969", "weight": "5 kg"})


def test_a_range_stays_whole():
    assert list(bare(lambda n: f"{1961 + n} – {1971 + n}")[1].values()) == ["1962 – 1972"]


def test_the_field_of_a_known_kind_keeps_its_name():
    found = bare(lambda n: f"{n + 3} May 2021 · {n + 2} min read · Share", css="date")
    assert found[1] == {"date": "4 May 2021", "note": "3 min read"}


def test_a_date_keeps_its_time_of_day():
    assert bare(lambda n: f"{n + 3} May 2021 | 1{n}:15", css="date")[1] == {"date": "4 May 2021 | 11:15"}


def test_seeds_name_a_field():
    seeds = [Seed(NAMES[n], "wood", WOODS[n % 3]) for n in range(5)]
    assert bare(line, seeds)[7] == {"year": "1989", "wood": "Ash", "weight": "10 kg"}
