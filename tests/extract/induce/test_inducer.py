"""From marked pages to a wrapper that reads an unmarked one.

In these pages `data-m` marks an element as a value under that name, or as the part `data-v` of it. `data-k` marks
the label of that name. `data-item` and `data-record` number the rows.
"""

import msgspec
import pytest

from openceres.extract.induce.fitting import fit_wrapper
from openceres.extract.induce.locating import mark_page
from openceres.extract.induce.marks import SampleView
from openceres.extract.wrapper.language import Wrapper
from openceres.extract.wrapper.printing import print_wrapper
from openceres.extract.wrapper.reading import read_page, view_of
from openceres.page.document import parse_page
from openceres.page.fact import Fact
from tests.support.full_method import NAMES, maker


def page_of(n, body):
    menu = "<nav><a href=/>Home</a> <span>Call 555 0100</span></nav>"
    return parse_page(
        f"<title>{NAMES[n]} | Stools</title>{menu}<main><h1>{NAMES[n]}</h1>{body}</main>".encode(), f"{n}"
    )


def marked_facts(page):
    for element in page.root.xpath("//*[@data-m]"):
        name, label = element.get("data-m"), page.root.xpath("//*[@data-k=$name]", name=element.get("data-m"))
        rows = {
            kind: element.xpath(f"number(ancestor-or-self::*[@data-{kind}][1]/@data-{kind})")
            for kind in ("item", "record")
        }
        yield Fact(
            *("", name, element.get("data-v") or " ".join(element.xpath("string()").split()), 1, page.xpath(element)),
            relation=name if name in ("name", "price") else None,
            label_xpath=page.xpath(label[0]) if label else None,
            basis="label" if label else "inferred",
            **{kind: int(number) for kind, number in rows.items() if number == number},
        )


def induced(*bodies):
    pages = [page_of(n % 10, body) for n, body in enumerate(bodies)]
    sample = [mark_page(SampleView(p), NAMES[n % 10], "//h1", marked_facts(p)) for n, p in enumerate(pages)]
    return msgspec.json.decode(msgspec.json.encode(fit_wrapper(sample).wrapper), type=Wrapper)


def read(wrapper, body, n=9):
    return read_page(wrapper, view_of(wrapper, page_of(n, body)))


def told(facts):
    return sorted((fact.item or 0, fact.record or 0, fact.predicate, fact.object) for fact in facts)


def row(label, value, form="<tr><th data-k='{0}'>{0}<td data-m='{0}'>{1}"):
    return form.format(label, value)


def several_in_a_text(n):
    parts = {"year": 1990 + n, "grade": "PG" * (1 + n % 2), "length": f"{90 + 7 * n} min"}
    opening = "".join(f"<span data-m={name} data-v='{value}'>" for name, value in parts.items())
    return f"<p>{opening}{' · '.join(map(str, parts.values()))}</p>"


def topic_records_and_cards(n):
    offers = "".join(
        f"<tr data-record={k + 1}><td data-m=Seller>{maker(n + k)}<td data-m=Left>{n + k}" for k in range(2 + n % 3)
    )
    cards = "".join(
        f"<li data-item={k + 1}><a data-m=name href=/{k}>{NAMES[(n + k + 1) % 10]} II</a><i data-m=price>${n}{k}</i>"
        for k in range(3)
    )
    header = "<tr><th data-k=Seller>Seller<th data-k=Left>Left"
    return f"<p class=price data-m=price>${n + 5}</p><table>{header}{offers}</table><ul>{cards}</ul>"


def spanning_siblings(n):
    entry = "<h3 data-item={0} data-m=name>{1} {0}</h3><p data-item={0} data-m=text>By {2}</p>"
    return f"<div>{''.join(entry.format(k + 1, NAMES[n], maker(n + k)) for k in range(2 + n % 3))}</div>"


def records_in_items(n):
    def sizes(k):
        size = "<li data-record={0}><b data-m=size>Size {0}</b> <i data-m=left>{1} left</i>"
        return "".join(size.format(3 * k + m + 1, n + m) for m in range(3))

    item = "<div class=stool data-item={}><h3 data-m=name>{} II</h3><ul>{}</ul></div>"
    return "".join(item.format(k + 1, NAMES[(n + k + 1) % 10], sizes(k)) for k in range(2))


LAYOUTS = {
    "rows by their label": lambda n: f"<table>{row('Maker', maker(n))}{row(f'{NAMES[n]}wood', n + 1)}</table>",
    "labels in running text": lambda n: (
        "<p>"
        + "".join(row(*own, "<b data-k={0}>{0}:</b> <i data-m={0}>{1}</i><br>") for own in (("A", n), ("B", maker(n))))
        + "<a href=/more>More</a></p>"
    ),
    "a label after its figure": lambda n: row("Legs", n + 3, "<p><b data-m={0}>{1}</b> <i data-k={0}>{0}</i></p>"),
    "the cell below": lambda n: (
        f"<table><tr><th data-k=A>A<th data-k=B>B<tr><td data-m=A>{maker(n)}<td data-m=B>{n + 11}</table>"
    ),
    "a list": lambda n: (
        f"<h2 data-k=Tags>Tags</h2><ul>{''.join(f'<li data-m=Tags>tag {k}' for k in range(n, 2 * n + 1))}"
    ),
    "the second of like elements": lambda n: f"<p><i>{n + 20}</i><i data-m=rooms>{n + 1}</i><i>{n + 40}</i></p>",
    "an attribute": lambda n: f"<p class=stars data-m=rating data-v={n}.5 data-score={n}.5>★★</p>",
    "a selected option": lambda n: (
        f"<select data-m=size data-v='Size {n % 3}'>"
        + "".join(f"<option {'selected' * (k == n % 3)}>Size {k}" for k in range(3))
        + "</select>"
    ),
    "part of a text": lambda n: f"<p data-m=maker data-v='{maker(n)}'>Turned by {maker(n)} in our workshop</p>",
    "one of two places": lambda n: (
        f"<p class=usual>${n + 50}</p><p class=sale data-m=price>${n + 5}</p>"
        if n % 3 == 0
        else f"<p class=usual data-m=price>${n + 5}</p>"
    ),
    "several values in one text": several_in_a_text,
    "a topic with records and cards": topic_records_and_cards,
    "items that span siblings": spanning_siblings,
    "records within items": records_in_items,
}


@pytest.mark.parametrize("body", LAYOUTS.values(), ids=LAYOUTS)
def test_a_page_that_the_sample_lacked_is_read(body):
    wrapper = induced(*map(body, range(8)))
    for n in (8, 9):
        result = read(wrapper, body(n), n)
        assert told(result.facts) == told(marked_facts(page_of(n, body(n))))
        assert (result.subject, result.misfits) == (NAMES[n], [])


def test_a_record_within_a_record_has_the_outer_ones_name_as_its_section():
    def body(n):
        return records_in_items(n).replace("data-m=name", "data-m=model")

    pages = [page_of(n, body(n)) for n in range(4)]
    sample = [mark_page(SampleView(page), NAMES[n], "//h1", marked_facts(page)) for n, page in enumerate(pages)]
    for outer in (row for marked in sample for row in marked.rows):
        outer.kind = "record"
    facts = read(fit_wrapper(sample).wrapper, body(7), 7).facts
    assert [(f.record, f.section) for f in facts if f.predicate != "left"][3:6] == [
        (4, ("Ironwood II",)),
        (5, ()),
        (6, ("Juniper II",)),
    ]


def test_stray_marks_are_outvoted():
    def body(n):
        return f"<p class=price {'data-m=price' * (n != 2)}>${n + 5}</p><p {'data-m=price' * (n == 2)}>${n + 90}</p>"

    wrapper = induced(*map(body, range(8)))
    assert [read(wrapper, body(n)).facts[0].object for n in (2, 9)] == ["$7", "$14"]


def test_each_template_has_its_own_rules():
    def person(n):
        return f"<dl>{''.join(row(label, 1950 + n, '<dt data-k={0}>{0}<dd data-m={0}>{1}') for label in 'AB')}</dl>"

    def stool(n):
        return f"<p class=price data-m=price>${n + 5}</p>"

    wrapper = induced(*map(stool, range(5)), *map(person, range(5)))
    assert print_wrapper(wrapper).split("\n") == [
        "template 1, learned from 5 pages",
        "  subject: main > h1",
        "  values after each label, within its parent: dl > dt",
        "    A, B, any other label: all the text",
        "  require subject, A, B",
        "template 2, learned from 5 pages",
        "  subject: main > h1",
        "  price: p.price",
        "    guard: at most 1 value, and 1 figure in itself",
        "  require subject, price",
    ]
    assert [read(wrapper, body).template for body in (person(9), stool(9), "<p>About us</p>")] == [0, 1, None]


@pytest.mark.parametrize(
    ("changed", "reason"),
    [
        ("<span class=price>$3</span> a month, or <span class=price>$14</span>", "has several values"),
        ("<span class=price>$14</span> <b>Now $9</b>", "has a new figure beside it"),
        ("<span class='price old'>$14</span>", "stands in other markup"),
        ("Sold out. <div>Try <a href=/2><span class=price>$30</span></a></div>", "stands in other markup"),
        ("<span class=price>{{ price }}</span>", "has no figure"),
        ("<span class=cost>$14</span>", "is missing"),
    ],
)
def test_a_guard_withholds_a_figure_that_stands_otherwise_than_in_the_sample(changed, reason):
    box = "<div class=buy>{}<button>Buy</button></div><p class=maker data-m=maker>{}</p>"
    wrapper = induced(*(box.format(f"<span class=price data-m=price>${n + 5}</span>", maker(n)) for n in range(6)))
    result = read(wrapper, box.format(changed, maker(7)))
    assert [(misfit.name, misfit.reason) for misfit in result.misfits] == [("price", reason)]
    assert told(result.facts) == [(0, 0, "maker", maker(7))]


def test_a_long_value_is_not_cut_short_by_its_pattern():
    def body(story):
        return f"<p class=story data-m=story data-v='{story}'>Our story - {story}</p>"

    story = "It was turned from one trunk. " * 100 + "The end."
    facts = read(induced(*(body(f"Made by {maker(n)}") for n in range(6))), body(story)).facts
    assert [fact.object for fact in facts] in ([story], [])


def records_of(facts):
    return [sorted(f.object for f in facts if f.record == n) for n in sorted({f.record for f in facts} - {None})]


def test_rows_of_loose_text_are_found_by_their_first_element():
    def lines(n):
        return [(f"Draft {k + 1}", f"sent by {maker(n + k)}") for k in range(1 + n % 3)]

    def body(n):
        return f"<div class=drafts><h2>Drafts</h2>{''.join(f'<b>{a}</b> {b}<br>' for a, b in lines(n))}</div>"

    def marked(n):
        texts = enumerate(map(" ".join, lines(n)), 1)
        facts = [Fact("", "text", text, 1, "//main/div", basis="inferred", record=k) for k, text in texts]
        return mark_page(SampleView(page_of(n, body(n))), NAMES[n], "//h1", facts)

    wrapper = fit_wrapper([*map(marked, range(6))]).wrapper
    for n in (8, 9):
        assert records_of(read(wrapper, body(n), n).facts) == [[" ".join(line)] for line in lines(n)]


def comments(n):
    def comment(k):
        links = " or <a href=/a>that</a> <a href=/b>one</a>" * (k == 2)
        who = f"<div><a href=/u data-m=cell>{maker(n + k)}</a> <a href=/t data-m=cell>{n + k} days ago</a></div>"
        return f"<li data-record={k + 1}>{who}<div class=said data-m=cell>I like {NAMES[k]}{links}</div>"

    return f"<ul class=comments>{''.join(map(comment, range(4)))}</ul>"


def test_no_part_of_a_cell_is_given_beside_the_whole():
    wrapper = induced(*map(comments, range(4)))
    assert told(read(wrapper, comments(9)).facts) == told(marked_facts(page_of(9, comments(9))))


def reviews(count, place="left"):
    review = "<div class=review data-record={0}><b data-m=by>{1}</b> <i data-m=text>Sat on it {0} times</i></div>"
    found = "".join(review.format(k + 1, maker(k + count)) for k in range(count))
    return f"<section><p>Reviews</p><div class={place}>{found}<div>Write one</div></div></section>"


def versions(count):
    line = "<dt data-record={0} data-m=Part>{1}<dd data-record={0} data-m=Version>{0}.{2}"
    found = "".join(line.format(k + 1, NAMES[k + 5], ".".join("1" * (k + 1))) for k in range(count))
    header = "<dt data-k=Part>Part<dd data-k=Version>Version"
    return "<dl><dt>Kind<dd>Stool<dt>Legs<dd>Three</dl>" + f"<dl>{header}{found}</dl>" * bool(count)


@pytest.mark.parametrize(
    ("body", "later"), [(reviews, reviews(3, "right")), (versions, versions(3))], ids=["boxes", "under a header"]
)
def test_the_only_row_of_a_sample_stands_for_many(body, later):
    wrapper = induced(body(1), *[body(0)] * 5)
    assert told(read(wrapper, later).facts) == told(marked_facts(page_of(9, later)))


def test_a_column_without_a_header_is_read_in_a_long_and_wide_table():
    def body(n):
        def cells(k):
            return "".join(f"<td {'data-m=legs' * (column == 14)}>{n + k + 50 * column}" for column in range(30))

        return f"<table>{''.join(f'<tr data-record={k + 1}><td data-m=by>{maker(k)}{cells(k)}' for k in range(30))}"

    assert told(read(induced(body(0), body(1)), body(9)).facts) == told(marked_facts(page_of(9, body(9))))


def test_a_label_does_not_take_the_basis_of_a_bare_value_with_its_name():
    def marked(n):
        page = page_of(n, f"<p><b>SKU:</b> <i>QX-{n}</i></p>")
        bare = Fact("", "sku", f"QX-{n}", 1, "//i", basis="inferred")
        return mark_page(
            SampleView(page), NAMES[n], "//h1", [bare, Fact("", "SKU", f"QX-{n}", 1, "//i", label_xpath="//b")]
        )

    facts = read(fit_wrapper([*map(marked, range(4))]).wrapper, "<p><b>SKU:</b> <i>QX-9</i></p>").facts
    assert sorted((fact.predicate, fact.basis) for fact in facts) == [("SKU", "label"), ("sku", "inferred")]


def test_labels_with_a_colon_are_read_among_the_paragraphs_of_a_labelled_text():
    def body(n):
        text = "".join(f"<p data-m=About>It is {k} years older than {NAMES[n]}</p>" for k in range(4 + n))
        pairs = "".join(
            f"<p data-k={name} data-m={name} data-v='{n} cm'>{name}: {n} cm</p>" for name in ("Wide", "High")
        )
        return f"<h2 data-k=About>About</h2><div>{text}{pairs * (n == 2)}{text}</div>"

    found = told(read(induced(*map(body, range(8))), body(2), 2).facts)
    assert [own[2:] for own in found if own[2] != "About"] == [("High", "2 cm"), ("Wide", "2 cm")]


def test_a_place_that_is_right_wherever_it_is_filled_goes_before_the_usual_one():
    def body(n):
        is_offer = n % 3 == 0
        terms = f"<i data-m=price>${n + 5}</i>" if is_offer else f"<i class=note>{maker(n)}</i>"
        return f"<div class=terms>{terms}</div><a class=buy {'data-m=price' * (not is_offer)}>${n + 50}</a>"

    wrapper = induced(*map(body, range(8)))
    assert [read(wrapper, body(n)).facts[0].object for n in (8, 9)] == ["$58", "$14"]


def test_no_cut_names_single_things_by_their_ids():
    def body(n):
        card = "<li data-item={0}><b data-m=name>Stool {0}</b><p><i id=stool-{0} {1}>{2}</i></p>"
        return "".join(card.format(k + 1, "data-m=by" * (k % 4 == 1), maker(k)) for k in range(12 * n, 12 * n + 12))

    assert "#stool" not in print_wrapper(induced(body(0)))


def test_a_label_whose_value_changes_rows_is_not_read_from_the_usual_row():
    def body(n, own):
        def line(k):
            if k == own:
                return f"<tr class=own><td>{NAMES[n]}<td data-m=Gears>{n + 10}<td data-m=Load>{n + 100} kg"
            return f"<tr><td><a href=/{k}>{NAMES[(n + k + 1) % 10]}</a><td>{n + k + 20}<td>{n + k + 70} kg"

        pairs = "".join(row(label, maker(n + len(label))) for label in ("Maker", "Frame", "Colour"))
        header = "<tr><th>Model<th data-k=Gears>Gears<th data-k=Load>Load"
        return f"<table>{pairs}</table><table><thead>{header}<tbody>{''.join(map(line, range(3)))}</table>"

    wrapper = induced(*(body(n, own) for n, own in enumerate((0, 0, 2, 0, 1, 0, 0, 0))))
    found = told(read(wrapper, body(9, 2)).facts)
    assert [own[2:] for own in found if own[2] in ("Gears", "Load")] == [("Gears", "19"), ("Load", "109 kg")]
