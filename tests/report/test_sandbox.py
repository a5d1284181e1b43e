import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from openceres.page.document import parse_page
from openceres.report.sandbox import inert_copy, serialize
from tests.support.chromium import chromium, find
from tests.support.hostile import hostile_page
from tests.support.web import WebServer

_PIECES = ["<svg>", "<math>", "<style>", "</style>", "<script>", "<noscript>", "<xmp>", "<title>", "<textarea>", "<!--"]
_PIECES += [
    "<a href=x>",
    "<img src=x onerror=y ",
    "<p title='",
    "'>",
    "<a:b c:d=e>",
    "\x01",
    "&lt;",
    "x",
    "<plaintext>",
]


def inert(html, style_sheets=None):
    return serialize(inert_copy(parse_page(html.encode()).root, style_sheets or {})[0])


def test_text_and_looks_are_kept():
    html = '<link rel=stylesheet href=a.css><style>p>b{color:red}</style><p class="x">a<script>1</script>b<b>c</b></p>'
    copy = inert(html, {"a.css": "p{margin:0}"})
    assert '<p class="x">ab<b>c</b></p>' in copy
    assert copy.index("p{margin:0}") < copy.index("p>b{color:red}")


def test_a_style_sheet_cannot_end_its_element():
    copy = inert("<link rel=stylesheet href=a.css>", {"a.css": "</style><script>alert(1)</script>"})
    assert not parse_page(copy.encode()).root.xpath("//script")


def test_a_page_cannot_outline_itself():
    assert "openceres" not in inert('<openceres-mark data-openceres="value">x</openceres-mark>')


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(_PIECES), max_size=12).map("".join))
def test_no_markup_gets_through_a_second_parse(html):
    for element in parse_page(inert(html).encode()).root.iter():
        assert element.tag in ("html", "head", "meta", "style", "body", "p", "a", "img", "span")
        assert not [name for name in element.keys() if re.match("on|href", name)]  # noqa: SIM118


@pytest.mark.parametrize("made_inert", [False, True])
@pytest.mark.chromium
def test_even_without_its_frame_the_copy_does_nothing(made_inert):
    with WebServer() as beacon, chromium() as browser:
        page = hostile_page(0, beacon.url("")).replace("refresh", "none")
        with WebServer({"/": inert(page) if made_inert else page}) as server:
            browser.get(server.url())
        assert ("HACKED" in find(browser, "body").text) != made_inert
        assert bool(beacon.paths()) != made_inert
