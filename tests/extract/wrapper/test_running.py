"""Rules that are written out, where running them takes short cuts."""

import gc

import pytest

from openceres.extract.wrapper.cutting import region_of
from openceres.extract.wrapper.language import Field, Heading, Path, Predicate, Step, Template, Wrapper
from openceres.extract.wrapper.paths import follow, whole_page
from openceres.extract.wrapper.reading import read_page
from openceres.extract.wrapper.traits import Region, kinds_of, piece_traits
from openceres.extract.wrapper.view import PageView
from openceres.page.document import parse_page


def view(html):
    return PageView(parse_page(html.encode()))


def anywhere(tag, **conditions):
    return Path((Step(tag, deep=True, **conditions),))


def texts(path, page):
    return [element.text for element in follow(path, whole_page(page))]


def test_paths_that_begin_alike_keep_their_own_ends_and_the_order_of_the_page():
    page = view("<div><div><b>1</b><i>2</i></div><b>3</b></div><p><b>4</b></p>")
    start = Step("div", deep=True)
    assert texts(Path((start, Step("b"))), page) == ["1", "3"]
    assert texts(Path((start, Step("b", deep=True))), page) == ["1", "3"]
    assert texts(Path((start, Step("i"))), page) == ["2"]
    assert texts(Path((start, Step("b")), outside=(Step("body"),)), page) == []
    assert texts(Path((start, Step("b"))), page) == ["1", "3"]


def test_the_text_before_an_element_does_not_depend_on_what_was_asked_earlier():
    html = "<p>Price 5:</p>" + "<i></i>" * 30
    together = view(html)
    told = [together.text_before(element) for element in together.page.root.iter("i")]
    assert told == [PageView(together.page).text_before(element) for element in together.page.root.iter("i")]
    assert (told[0], told[-1]) == ("Price 0", "")


def test_a_section_reaches_from_its_heading_to_the_next_or_to_the_end_of_its_box():
    page = view(
        """<div><p>a</p><h2>Size</h2><p>b</p><ul><li><p>c</p><li><h3>Box</h3><p>d</p><li><p>e</p></ul><p>f</p>
        <h2>Care</h2><p>g</p></div><p>h</p>"""
    )
    rule = Field(Predicate("p"), anywhere("p"), headings=(Heading(anywhere("h2"), 1), Heading(anywhere("h3"), 1)))
    facts = read_page(Wrapper((Template((rule,)),)), page).facts
    assert {fact.object: " ".join(fact.section) for fact in facts} == {
        **{"a": "", "b": "Size", "c": "Size", "d": "Size Box"},
        **{"e": "Size", "f": "Size", "g": "Care", "h": ""},
    }


def test_a_piece_has_each_of_its_traits_when_that_alone_is_asked_for():
    page = view("<div>Made: by <b id=x class=y>Ann</b><br><del>5 €</del> <img alt=new><p><i>end:</i></p></div>")
    whole = region_of(page, page.page.root.find(".//div"))
    region = Region(whole.root, whole.pieces, whole.pieces[0])
    everything = list(piece_traits(region, region.pieces))
    for trait in set().union(*everything):
        asked = piece_traits(region, region.pieces, kinds_of([trait]))
        assert [trait in own for own in asked] == [trait in own for own in everything], trait


@pytest.mark.parametrize("conditions", [{"under": "Size"}, {"after": "Size"}])
def test_a_page_that_was_read_is_freed_without_the_garbage_collector(conditions):
    rule = Field(Predicate("p"), anywhere("p", **conditions), headings=(Heading(anywhere("h2"), 1),))
    gc.collect()
    assert read_page(Wrapper((Template((rule,)),)), view("<h2>Size</h2><p>b</p>")).facts
    assert not gc.collect()
