"""A site that is learned again keeps what it has published, where its pages still show that."""

from dataclasses import replace
from functools import partial

import pytest

from openceres.extract.evidence.mending import with_published
from openceres.extract.evidence.sample import marks_with_evidence
from openceres.extract.induce.fitting import fit_wrapper
from openceres.extract.induce.marks import SampleView
from openceres.extract.method import Published, SamplePage
from openceres.extract.wrapper.reading import PageResult, read_page, view_of
from openceres.page.fact import Fact, Stated
from tests.support.full_method import NAMES, basics, html, learn, maker, parse, site, table
from tests.support.shop import all_facts, believed, card, grouped, listing

STATES = ["open", "closed", "pending"]


def relearned(before, after, change=lambda facts: facts):
    """The facts of each page of `after`. Those that `before` has too were published, as `change` leaves them."""
    old, pages = parse(before), parse(after)
    earlier = [
        Published(change(facts), None if before[n] == after[n] else partial(old.__getitem__, n))
        for n, facts in enumerate(all_facts(before))
    ]
    sample = [SamplePage(page, published=own) for page, own in zip(pages, earlier + [None] * len(pages), strict=False)]
    extractor = learn(sample)
    return [believed(extractor, page) for page in pages]


def beside_basics(facts):
    return {(fact.predicate, fact.object) for fact in facts if fact.predicate not in basics(0)}


def tickets(css, count=8, state=lambda n: STATES[n % 3]):
    return site(lambda n: f'<span class="{css}">{state(n)}</span>{table(basics(n))}', count)


def test_a_bare_value_keeps_its_name_through_a_redesign_also_on_new_pages():
    assert beside_basics(all_facts(tickets("pill"))[1]) == {("note", "closed")}
    found = relearned(tickets("status"), tickets("pill", 10))
    assert [beside_basics(found[n]) for n in (1, 9)] == [{("status", "closed")}, {("status", "open")}]


def test_a_text_that_only_holds_a_published_value_does_not_take_its_name():
    longer = tickets("note", state=lambda n: f"{n + 3} parts, {STATES[n % 3]}")
    assert relearned(tickets("status"), longer) == all_facts(longer)


@pytest.mark.parametrize("kind", ["author", "brand"])
def test_a_name_stays_of_the_kind_that_it_was_published_as(kind):
    def pages(css):
        return site(lambda n: f'<p class="{css}"><a href="/{css}/{n}">{maker(n + 2)}</a></p>{table(basics(n))}')

    def as_kind(facts):
        named = partial(replace, predicate=kind, relation=kind, stated=Stated(kind, ""))
        return [named(fact) if fact.basis == "inferred" else fact for fact in facts]

    assert beside_basics(relearned(pages(kind), pages("q7"), as_kind)[1]) == {(kind, maker(3))}


def test_a_price_that_is_now_struck_out_becomes_the_former_price():
    def pages(price):
        return site(lambda n: f'<p class="price">{price.format(n)}</p>{table(basics(n))}')

    found = relearned(pages("<span>$6{0}.00</span>"), pages("<del>$6{0}.00</del> <span>$4{0}.00</span>"))
    assert beside_basics(found[1]) == {("listPrice", "$61.00"), ("price", "$41.00")}


def test_a_price_keeps_its_label_where_the_model_now_reads_it_as_bare():
    def pages(css):
        return site(lambda n: f'<nav>Ours</nav><p class="{css}">$6{n}.00</p>{table(basics(n))}')

    def labelled(facts):
        named = partial(replace, predicate="Ours", basis="label", label_xpath="//main/nav", stated=None)
        return [named(fact) if fact.relation == "price" else fact for fact in facts]

    assert ("Ours", "$61.00") in beside_basics(relearned(pages("price"), pages("price now"), labelled)[1])


def test_a_pair_stays_where_the_model_alone_would_lose_it():
    def pages(form):
        return site(lambda n: table(basics(n)) + form.format(maker(n + 3)), 10)

    after = pages("<nav>Get it from <a href=/d>{}</a></nav>")
    assert "Get it from" not in dict(beside_basics(all_facts(after)[9]))
    found = relearned(pages("<p><b>Get it from:</b> {}</p>")[:6], after)
    assert ("Get it from", maker(12)) in beside_basics(found[9])


def test_a_label_whose_values_are_still_there_gains_none_from_elsewhere():
    def pages(card):
        return site(lambda n: table(basics(n) | {"Price:": f"${20 + n}"}) + card.format(n, NAMES[n - 1], 50 + n), 10)

    after = pages('<div class="q1"><a href="/{}">{}</a><p>Price: ${}</p></div>')
    assert ("Price", "$57") in beside_basics(all_facts(after)[7])
    assert [f.object for f in relearned(pages(""), after)[7] if f.predicate == "Price"] == ["$27"]


def test_a_value_keeps_its_cut_and_a_page_its_subject():
    pages = [
        html(NAMES[n], table(basics(n) | {"Wood": f"<a href=/w>{NAMES[n - 1]}</a> <i>({n + 2} years)</i>"}))
        for n in range(8)
    ]

    def shorter(facts):
        facts = [replace(f, object=f.object.partition(" (")[0]) for f in facts]
        return [replace(f, subject=f"{f.subject} | Stools", subject_xpath=None) for f in facts]

    facts = relearned(pages[:6], pages, shorter)[7]
    assert (facts[0].subject, beside_basics(facts)) == ("Hazel | Stools", {("Wood", "Ginkgo")})


def test_a_value_that_the_site_has_changed_is_not_put_back():
    def pages(wood):
        return site(lambda n: table(basics(n) | {"Wood": wood.format(NAMES[n - 1])}))

    found = relearned(pages("<b>{}</b>"), pages("<b>{}</b> <span>veneer</span>"))
    assert beside_basics(found[1]) == {("Wood", "Alder veneer")}


def test_the_columns_of_items_keep_their_names():
    def page(css):
        return [listing(card(n, f'<p class="price">${n + 20}.00</p><p class="{css}">{maker(n)}</p>') for n in range(8))]

    assert grouped(relearned(page("workshop"), page("x9f3"))[0], "item") == grouped(
        all_facts(page("workshop"))[0], "item"
    )


def shown_again(before, published, after, read):
    """What stands of the `published` facts of a page, and of those just `read` from it."""
    old, new = parse([html("Alder", before), html("Alder", after)])
    mended = with_published(SampleView(new), PageResult("Alder", "//h1", read), Published(published, lambda: old))
    return sorted((fact.predicate, fact.object) for fact in mended.result.facts)


def bare(name, text, xpath, **more):
    return Fact("Alder", name, text, 1, xpath, basis="inferred", **more)


def test_columns_whose_names_have_only_moved_along_keep_the_published_ones():
    def cells(*names):
        return [bare(names[0], "Smoked oak", "//li/b", record=1), bare(names[1], "Three legs", "//li/i", record=1)]

    body = "<ul><li><b>Smoked oak</b> <i>Three legs</i></ul>"
    found = shown_again(body, cells("wood", "text"), f"<div>{body}</div>", cells("text", "text 2"))
    assert found == [("text", "Three legs"), ("wood", "Smoked oak")]


def test_a_label_that_was_passed_over_does_not_take_in_a_published_bare_value():
    body = "<p class=by>Oakworks</p><form><b>Send to:</b> <i>Oakworks</i></form>"
    by, to = (
        bare("by", "Oakworks", "//p[@class='by']"),
        Fact("Alder", "Send to", "Oakworks", 1, "//i", label_xpath="//b"),
    )
    assert shown_again(body, [by], f"<div>{body}</div>", [by, to]) == [("by", "Oakworks")]


def test_a_value_that_is_stated_twice_keeps_the_spelling_of_its_label():
    body = "<p><b>Reviews</b> <i>364</i></p><p><em>364</em> <u>reviews</u></p>"
    tab = Fact("Alder", "Reviews", "364", 1, "//i", label_xpath="//b")
    line = Fact("Alder", "reviews", "364", 1, "//em", label_xpath="//u")
    old, new = parse([html("Alder", body), html("Alder", f"<div>{body}</div>")])
    published = {new.name: Published([tab], lambda: old)}
    wrapper = fit_wrapper(
        marks_with_evidence([SampleView(new)], [PageResult("Alder", "//h1", [line])], published)
    ).wrapper
    assert [fact.predicate for fact in read_page(wrapper, view_of(wrapper, new)).facts] == ["Reviews"]


def test_a_value_is_not_handed_on_where_the_one_read_in_its_stead_was_there_before():
    body = "<p><b>Three for two</b> <i>In stock soon</i></p>"
    read = [bare("note", "Three for two", "//b"), bare("offer", "In stock soon", "//i")]
    found = shown_again(body, [bare("offer", "Three for two", "//b")], f"<div>{body}</div>", read)
    assert found == [("offer", "Three for two")]


def test_a_value_is_found_past_an_edit_link_that_a_redesign_brings_forward():
    body = "<h2><b>Care</b><span class={}>edit</span></h2><p>Oil it yearly</p>"
    care = Fact("Alder", "Care", "Oil it yearly", 1, "//p", label_xpath="//b")
    assert shown_again(body.format("mw-editsection"), [care], body.format("q7"), []) == [("Care", "Oil it yearly")]


def test_a_label_that_stands_in_two_places_keeps_the_values_of_both():
    body = "<p><b>Wood</b> <i>Oak</i></p><p>Turned <a>here</a> by <a>hand</a></p><h2>Wood</h2><q>Dried for a year</q>"
    facts = [
        Fact("Alder", "Wood", "Oak", 1, "//i", label_xpath="//b"),
        Fact("Alder", "Wood", "Dried for a year", 1, "//q", label_xpath="//h2"),
    ]
    assert shown_again(body, facts, f"<div>{body}</div>", []) == [("Wood", "Dried for a year"), ("Wood", "Oak")]


def test_a_value_is_found_around_the_copy_of_a_formula_that_a_redesign_brings_forward():
    body = "<h2>Load</h2><p>Up to <span class={}>9k</span><i>9 k</i> <b>or</b> <u>more</u> in all</p>"
    load = Fact("Alder", "Load", "Up to 9 k or more in all", 1, "//p", label_xpath="//h2")
    read = [replace(load, object="Up to 9k9 k or more in all")]
    assert shown_again(body.format("katex-mathml"), [load], body.format("q7"), read) == [("Load", load.object)]
