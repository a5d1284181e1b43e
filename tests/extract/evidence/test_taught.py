"""One example finds its slot on the other pages."""

import json

import pytest

from openceres.extract.evidence.candidates import Example
from openceres.extract.evidence.correcting import Corrector
from openceres.extract.evidence.readings import ExampleReader
from openceres.extract.evidence.shown import ShownPage
from openceres.page.document import parse_page
from openceres.page.fact import Fact

NAMES = ["Fern", "Aloe Vera", "Moss", "Old Man Cactus", "Ivy", "Palm", "Sage", "Jade Tree"]
PAGES = range(len(NAMES))


def page_of(n, body):
    html = f"<nav><a href='/'>Home</a></nav><main><h1>{NAMES[n]}</h1>{body}</main><footer>Pots</footer>"
    return parse_page(html.encode(), f"{n}.html", f"https://pots.test/{n}")


def readings(body, value, on=0, attribute=None):
    sample = [ShownPage(page_of(n, body(n))) for n in PAGES]
    is_list = not isinstance(value, str)
    return ExampleReader(sample).readings([Example(on, value if is_list else [value], is_list)], attribute)


def corrected(entry, page, facts=(), name="Field"):
    corrector = Corrector(json.loads(json.dumps({name: entry})), lambda label: label)
    return corrector.correct(page, list(facts), lambda page: ("Topic", None)).facts


def taught(body, value, **how):
    entry = {"pointer": {"examples": {"0.html": value}}} | readings(body, value, **how)[0].rule.as_stored()
    return [[fact.object for fact in corrected(entry, page_of(n, body(n)))] for n in PAGES]


def price(n):
    amount = "<span class='amount'><span>$</span>{}.50</span>"
    sale = f"<del>{amount.format(90)}</del> <ins>{amount.format(n + 10)}</ins>"
    own = f"<div class='own'><p class='price'>{sale if n % 3 == 2 else amount.format(n + 10)}</p></div>"
    return f"{own}<ul class='related'>{f'<li><p class=price>{amount.format(10)}</p></li>' * 3}</ul>"


def rows(n):
    height = f"<tr><td>Height</td><td>{20 + n} cm</td></tr>" * (n % 2 == 0)
    return f"<table>{'<tr><td>Pot</td><td>9 cm</td></tr>' * (n > 3)}{height}<tr><td>Width</td><td>4{n} cm</td></table>"


def tabs(n):
    return "".join(f"<li {'class=now' * (day == n % 3)}><span>{n + day + 1} May</span></li>" for day in range(3))


def counts(n):
    return f"<p><i>{n + 30}</i> Likes</p>" * (n != 3) + f"<p><i>{n + 50}</i> Views</p>"


def stock(n):
    return f"<p class='price'>$5</p>{f'<p class=left>{n} in store</p>' if n % 2 else '<p class=gone>Sold out</p>'}"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (price, lambda n: [f"${n + 10}.50"]),
        (rows, lambda n: [f"{20 + n} cm"] * (n % 2 == 0)),
        (tabs, lambda n: [f"{n + n % 3 + 1} May"]),
        (stock, lambda n: [f"{n} in store" if n % 2 else "Sold out"]),
        (lambda n: f"<p>Sown by {NAMES[-n]} Farm on day {n}</p>", lambda n: [f"{NAMES[-n]} Farm"]),
        (lambda n: f"<p>Care {'★' * (n % 4 + 2)}{'☆' * n}</p>", lambda n: ["★" * (n % 4 + 2)]),
        (
            lambda n: f"<p><b>Soil:</b> Mix {n}{': sandy' * n}<br><b>Sun:</b> {n}</p>",
            lambda n: [f"Mix {n}{': sandy' * n}"],
        ),
        (counts, lambda n: [str(n + 30)] * (n != 3)),
        (
            lambda n: f"<p><b>Soil:</b> {f'Mix {n}' * (n != 3)}<br><b>Sun:</b> Full {n}</p>",
            lambda n: [f"Mix {n}"] * (n != 3),
        ),
    ],
    ids=[
        *("sale prices", "optional rows", "current tab", "other markup", "in a sentence", "stars", "after a label"),
        *("before a label", "a label without a value"),
    ],
)
def test_an_example_finds_its_slot(body, expected):
    assert taught(body, expected(0)[0]) == [expected(n) for n in PAGES]


@pytest.mark.parametrize("aside", ["<del>{}</del>", "<span hidden>{}</span>"])
def test_hidden_and_struck_text_gives_no_value_though_the_sample_had_none(aside):
    def body(n):
        return f"<p class=price>${n + 10}</p>"

    entry = {"pointer": {"examples": {"0.html": "$10"}}} | readings(body, "$10")[0].rule.as_stored()
    assert corrected(entry, page_of(0, f"<p class=price>{aside.format('$90')}</p>")) == []


@pytest.mark.parametrize("member", ["<a href='/t'>{}</a> ", "{}, "])
def test_a_list_gives_all_its_members_and_none_of_the_next(member):
    def tags(n):
        return [f"tag{n}{letter}" for letter in "abcd"[: (n + 1) % 4 + 1]]

    def body(n):
        return f"<p><b>Tags:</b> {''.join(map(member.format, tags(n)))}</p><p><b>Rooms:</b> {member.format(n)}</p>"

    assert taught(body, tags(0)) == [tags(n) for n in PAGES]


@pytest.mark.parametrize("attribute", [None, "src"])
def test_an_example_may_be_an_attribute(attribute):
    found = taught(
        lambda n: f"<img src=/logo.png><figure><img src=/p/{n}.jpg></figure>", "/p/0.jpg", attribute=attribute
    )
    assert found == [[f"https://pots.test/p/{n}.jpg"] for n in PAGES]


def test_a_value_in_two_slots_has_two_readings_unless_they_agree_everywhere():
    assert len(readings(lambda n: f"<p class=likes>{n + 4}</p><p class=views>{n * 9 + 4}</p>", "4")) == 2
    assert len(readings(lambda n: f"<p class=likes>{n + 4}</p><p class=again>{n + 4}</p>", "4")) == 1
    assert readings(lambda n: f"<p>{n + 14}</p>", "4") == []


def test_a_value_that_only_one_record_of_a_page_has_is_the_pages():
    def shown(n):
        page = page_of(n, f"<ul><li><b>Small</b> <i>${n + 4}</i></li><li><b>Large</b></li></ul>")
        return ShownPage(page, [Fact("Pot", "size", "", 1, f"//li[{k}]/b", record=k) for k in (1, 2)])

    [reading] = ExampleReader(list(map(shown, PAGES))).readings([Example(0, ["$4"])])
    assert {owner.scope: own[0].text for owner, own in reading.rule.values(shown(3)).items()} == {"page": "$7"}


def test_a_click_says_which_slot_is_meant():
    sample = [ShownPage(page_of(n, f"<p class=likes>{n + 4}</p><p>Seen {n * 9 + 4} times</p>")) for n in PAGES]
    for clicked, expected in zip(sample[0].page.root.iter("p"), ("5", "13"), strict=True):
        best, *_ = ExampleReader(sample).readings([Example(0, ["4"], clicked=clicked)])
        assert [value.text for own in best.rule.values(sample[1]).values() for value in own] == [expected]


@pytest.mark.parametrize(
    ("pointer", "expected"),
    [
        ({"css": ".tags a"}, ["red", "tall"]),
        ({"css": ".tags a", "attribute": "href"}, ["https://pots.test/r", "https://pots.test/t"]),
        ({"xpath": "//a[last()][@href='/t']/@href"}, ["https://pots.test/t"]),
        ({"xpath": "//p/text()"}, ["and"]),
        ({"xpath": "count(//p/a)"}, ["2"]),
        ({"css": "aside"}, []),
    ],
)
def test_a_selector_gives_texts_or_attributes(pointer, expected):
    page = page_of(0, "<p class=tags><a href=/r>red</a> and <a href=/t>tall</a></p>")
    assert [fact.object for fact in corrected({"pointer": pointer}, page)] == expected


@pytest.mark.parametrize("scope", ["item", "record"])
def test_a_value_inside_an_item_or_a_record_is_that_ones(scope):
    def shown(n):
        cards = range(1, n % 3 + 2)
        page = page_of(
            n, f"<i>Sale</i><ul>{''.join(f'<li><h3>Pot {k}</h3><i>{n}{k} left</i></li>' for k in cards)}</ul>"
        )
        facts = [Fact(f"Pot {k}", "name", f"Pot {k}", 1, f"//li[{k}]/h3", **{scope: k}) for k in cards]
        facts += [Fact(f"Pot {k}", "Field", "old", 1, f"//li[{k}]", **{scope: k}) for k in cards]
        return ShownPage(page, facts)

    sample = list(map(shown, PAGES))
    [reading] = ExampleReader(sample).readings([Example(1, ["12 left"])])
    for entry in ({"pointer": {"examples": {"1": "x"}}} | reading.rule.as_stored(), {"pointer": {"css": "li i"}}):
        for n in (2, 3):
            facts = [fact for fact in corrected(entry, sample[n].page, sample[n].facts) if fact.predicate == "Field"]
            told = [(getattr(fact, scope), fact.subject, fact.object, fact.basis) for fact in facts]
            assert told == [(k, f"Pot {k}", f"{n}{k} left", "taught") for k in range(1, n % 3 + 2)]
