import pytest

from openceres.page.appearance import Style
from openceres.page.document import parse_page
from openceres.page.hiding import hiding_rules, striking_rules
from openceres.page.reader import read_text


def box(state):
    spans = "".join(f"<span class={name}>{name}</span>" for name in ("usual", "gone", "help"))
    return parse_page(f"<div class='cost {state}'><p>{spans}</p></div>".encode()).root


@pytest.mark.parametrize(("state", "expected"), [("", ["usual"]), ("new", ["usual"]), ("new sold", ["gone"])])
def test_a_class_above_an_element_decides_whether_it_is_shown(state, expected):
    (usual, gone, *never), (sold_usual, sold_gone, *rest) = (list(box(own).iter("span")) for own in ("", "sold"))
    rules = set(hiding_rules([usual, sold_gone], [gone, sold_usual, *never, *rest]))
    assert [own.text for own in read_text(box(state), rules).pieces if not own.part.style & Style.HIDDEN] == expected


def test_a_class_that_is_hidden_only_at_times_and_for_no_reason_is_shown():
    assert list(hiding_rules(box("").iter("span"), box("").iter("span"))) == []


def test_a_class_whose_text_is_always_struck_out_is_read_so():
    outer, line, usual, gone, _ = list(box("").iter("div", "p", "span"))
    pieces = read_text(box(""), striking_rules([outer, line, gone], [outer, line, usual])).pieces
    assert [own.text for own in pieces if own.part.style & Style.STRUCK] == ["gone"]
