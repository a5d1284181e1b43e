import json

import pytest

from openceres.errors import InputError
from openceres.extract.learn.method import FullMethod
from openceres.extract.method import SamplePage
from openceres.extract.seed_index import Seed, SeedIndex
from tests.support.full_method import (
    NAMES,
    basics,
    confident,
    extract,
    html,
    learn,
    maker,
    pairs_of,
    parse,
    site,
    table,
)

LANGUAGES = {
    "de": ("<dt>{}</dt><dd>{}</dd>", "Hocker {}", {"Größe": "{} cm", "Gewicht": "{},5 kg", "Hersteller": "Müller {}"}),
    "ja": ("<p>{}：{}</p>", "腰掛け{}号", {"高さ": "{}センチ", "重さ": "{}キロ", "製造元": "第{}工房"}),
    "ar": ("<div><b>{}</b> {}</div>", "كرسي {}", {"الارتفاع": "{} سم", "الوزن": "{} كغ", "الصانع": "ورشة {}"}),
}


def relations(facts):
    return {fact.predicate: fact.relation for fact in facts}


@pytest.mark.parametrize(("row", "name", "values"), LANGUAGES.values(), ids=LANGUAGES)
def test_any_script_needs_no_lexicon_even_for_relations(row, name, values):
    def stated(n):
        return {label: value.format(n + 11) for label, value in values.items()}

    pages = [html(name.format(n), f"<dl>{''.join(row.format(*p) for p in stated(n).items())}</dl>") for n in range(8)]
    *others, label = values
    facts = extract(pages, [Seed(name.format(n), "maker", stated(n)[label]) for n in range(3)])[5]
    assert {(f.subject, f.predicate, f.object) for f in facts} == {(name.format(5), *p) for p in stated(5).items()}
    assert relations(facts) == dict.fromkeys(others) | {label: "maker"}


def test_seeds_that_do_not_overlap_change_nothing():
    pages = site(lambda n: table(basics(n)))
    assert extract(pages, [Seed("Elsewhere", "author", maker(1))]) == extract(pages)


def test_a_label_that_shares_a_value_now_and_then_is_not_the_relation():
    pages = site(lambda n: table(basics(n) | {"Seller": maker(n if n < 2 else n + 1)}))
    found = relations(extract(pages, [Seed(NAMES[n], "creator", maker(n)) for n in range(8)])[0])
    assert (found["Maker"], found["Seller"]) == ("creator", None)


def test_the_pages_own_markup_is_a_seed():
    def markup(n):
        data = {"@type": "Product", "name": NAMES[n], "manufacturer": {"@type": "Person", "name": maker(n)}}
        return f'<script type="application/ld+json">{json.dumps(data)}</script>'

    pages = [html(NAMES[n], table(basics(n)), head=markup(n)) for n in range(5)]
    assert relations(extract(pages)[0])["Maker"] == "manufacturer"


def test_a_card_that_sometimes_shares_a_seeded_value_gains_nothing():
    def card(n):
        price = 20 + n if n < 3 else 50 + n
        return f'<nav><a href="/{n}">{NAMES[n - 1]}</a> Price <a href="/{n}">${price}</a></nav>'

    pages = site(lambda n: table(basics(n) | {"Price:": f"${20 + n}"}) + card(n), count=10)
    seeds = [Seed(NAMES[n], "Price", f"${20 + n}") for n in range(10)]
    assert pairs_of(extract(pages, seeds)[7]) == {*basics(7).items(), ("Price", "$27")}


def test_seeds_make_a_slot_surer_also_on_pages_that_they_lack():
    row = "<li><a href=/{0}>{0}</a> <span>{1}</span></li>"

    def doubtful(n):
        return f"<aside><ul>{row.format('Vorn', maker(n))}{row.format('Telk', maker(n + 3))}</ul></aside>"

    pages = site(lambda n: table({"Height": f"{70 + n} cm", "Code": f"QX-{n}"}) + doubtful(n))
    sample, method = [SamplePage(page) for page in parse(pages)], FullMethod()
    found = method.candidates(sample)

    def chances(seeds):
        labels = method.propagate(sample, found, method.align(sample, found, SeedIndex(seeds)))
        return {(found.pairs[x.pair].label, found.pairs[x.pair].value): x.score for x in labels}

    seeded, unseeded = chances([Seed(NAMES[n], "creator", maker(n)) for n in range(4)]), chances([])
    assert all(seeded["Vorn", maker(n)] > unseeded["Vorn", maker(n)] for n in (2, 6))


@pytest.mark.parametrize(
    "heading",
    [
        "<h1><a href=/>Stools</a></h1><h2>{0}</h2>",
        "<h1>Stools</h1><div class=name>{0}</div>",
        "<h1>{0} - Stools Direct</h1>",
        "<p><a href=/>Home</a> &gt; <span>{0}</span></p><h1>{0} Review</h1>",
        "<h1>Stools</h1>",
    ],
)
def test_subject_is_the_bare_name(heading):
    pages = [html(NAMES[n], table(basics(n)), heading.format(NAMES[n])) for n in range(6)]
    assert [facts[0].subject for facts in extract(pages)] == NAMES[:6]


def test_subject_is_not_the_first_of_many_parts_though_that_is_often_named_after_it():
    def page(n):
        parts = [NAMES[n] if n % 3 else f"Seat {n}", *(f"Part {n}{m}" for m in range(5))]
        heading = f"<p>stool <span>{NAMES[n][:2]}<wbr>{NAMES[n][2:]}</span></p>"
        return html(NAMES[n], table(basics(n)) + "".join(f"<h3>{part}</h3>" for part in parts), heading)

    assert [facts[0].subject for facts in extract([page(n) for n in range(6)])] == NAMES[:6]


def test_a_word_that_all_names_have_stays():
    pages = [html(f"{NAMES[n]} College", table(basics(n))) for n in range(6)]
    assert extract(pages)[0][0].subject == "Alder College"


def test_several_templates_in_one_site():
    def person(n):
        return {"Born": str(1950 + n), "Town": f"{NAMES[n]}ton"}

    people = [
        html(
            maker(n),
            f"<dl>{''.join(f'<dt>{a}</dt><dd>{b}</dd>' for a, b in person(n).items())}</dl>",
            f"<div><h2>{maker(n)}</h2></div>",
        )
        for n in range(4)
    ]
    pages = parse([*site(lambda n: table(basics(n)), 10), *people])
    extractor = learn([SamplePage(page, template=int(n >= 10)) for n, page in enumerate(pages)])
    assert pairs_of(confident(extractor, pages[2])) == set(basics(2).items())
    assert {(f.subject, f.predicate, f.object) for f in confident(extractor, pages[11])} == {
        (maker(1), *p) for p in person(1).items()
    }


@pytest.mark.parametrize("count", [1, 2])
def test_one_or_two_pages_give_what_the_markup_makes_plain(count):
    facts = extract(site(lambda n: table(basics(n)), count))[0]
    assert {(f.subject, f.predicate, f.object) for f in facts} == {("Alder", *pair) for pair in basics(0).items()}


def test_a_label_first_met_after_learning_is_extracted_and_reported():
    extractor = learn([SamplePage(page) for page in parse(site(lambda n: table(basics(n))))])
    known, new = parse([html("Oak", table(basics(20))), html("Oak", table(basics(20) | {"Award": "Gold 1999"}))])
    assert ("Award", "Gold 1999") in pairs_of(confident(extractor, new))
    assert (extractor.unfamiliar_labels(known), extractor.unfamiliar_labels(new)) == (set(), {"Award"})


def test_a_fact_says_where_it_stands_and_where_it_links():
    canonical = '<link rel="canonical" href="https://stools.test/s/">'
    documents = [
        html(NAMES[n], table(basics(n) | {"Maker": f"<a href='../m/{n}'>{maker(n)}</a>"}), head=canonical)
        for n in range(5)
    ]
    fact, page = extract(documents)[2][0], parse(documents)[2]
    assert fact.object_url == "https://stools.test/m/2"
    texts = [page.root.xpath(f"string({path})") for path in (fact.subject_xpath, fact.label_xpath, fact.xpath)]
    assert texts == ["Cedar", "Maker", maker(2)]


def test_the_order_of_pages_does_not_change_the_model():
    def model(sample):
        method = FullMethod()
        pairs = method.candidates(sample)
        alignment = method.align(sample, pairs, SeedIndex())
        labels = method.propagate(sample, pairs, alignment)
        return json.dumps(method.train(sample, pairs, alignment.topics, labels, SeedIndex()).model)

    sample = [SamplePage(page) for page in parse(site(lambda n: table(basics(n))))]
    assert model(sample) == model(sample[::-1])


@pytest.mark.parametrize("document", ["", "<p>:</p>", "<h1>Only a name</h1>"])
def test_pages_without_pairs_give_no_facts(document):
    assert extract([document] * 3) == [[], [], []]


def test_a_newer_model_is_refused():
    with pytest.raises(InputError, match="newer"):
        FullMethod().extractor({"format": 99})
