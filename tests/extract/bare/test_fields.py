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
    assert bare(lambda n: line(n, mark))[1] == {"info_part_1": "1965", "info_part_2": "Ash", "info_part_3": "4 kg"}


def test_a_field_may_be_marked_up_and_hold_a_range():
    found = bare(lambda n: f"{1961 + n} – {1971 + n} · <b>{WOODS[n % 3]}</b>")
    assert found[1] == {"info_part_1": "1962 – 1972", "info_part_2": "Ash"}


def test_a_text_that_lacks_a_field_gives_none_in_anothers_place():
    found = bare(lambda n: "1969 · 5 kg" if n == 2 else line(n))
    assert (found[1]["info_part_3"], found[2]) == ("4 kg", {})


@pytest.mark.parametrize(
    "text", [lambda n: f"{1961 + n} – {1971 + n}", lambda n: f"{WOODS[n % 3]} | {WOODS[n % 3 - 1]}"]
)
def test_a_range_or_a_list_stays_whole(text):
    assert bare(text)[1] == {"info": text(1)}


def test_the_field_of_a_known_kind_keeps_its_name():
    found = bare(lambda n: f"{n + 3} May 2021 · {n + 2} min read · Share", css="date")
    assert found[1] == {"date": "4 May 2021", "date_part_2": "3 min read"}


def test_a_date_keeps_its_time_of_day():
    assert bare(lambda n: f"{n + 3} May 2021 | 1{n}:15", css="date")[1] == {"date": "4 May 2021 | 11:15"}


def test_seeds_name_a_field():
    seeds = [Seed(NAMES[n], "wood", WOODS[n % 3]) for n in range(5)]
    assert bare(line, seeds)[7] == {"info_part_1": "1989", "wood": "Ash", "info_part_3": "10 kg"}
