from urllib.parse import urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from openceres.page.document import parse_page
from openceres.page.fields import join_text
from openceres.page.tree import MAX_NODES, UnreadablePageError


def texts(html):
    return [field.text for field in parse_page(html.encode()).fields]


def test_fields_leave_out_scripts_and_keep_what_follows_them():
    assert texts("<title>T</title><p>a<script>x</script> b<!-- c -->d</p>") == ["a", "bd"]


def test_inline_markup_neither_glues_nor_splits_words():
    page = parse_page(b"<p>H<sub>2</sub>O is <b>wet</b> <i>stuff</i><br>indeed</p>")
    assert join_text(page.fields) == "H2O is wet stuff indeed"
    assert len({field.line for field in page.fields}) == 2


def test_text_after_the_end_of_the_document_is_kept():
    assert texts("<html><body><p>a</p></body></html><p>b</p>") == ["a", "b"]


def test_deep_nesting_is_read_up_to_the_limit():
    assert texts("<div>" * 1900 + "deep") == ["deep"]
    with pytest.raises(UnreadablePageError, match="nested"):
        texts("<div>" * 3000 + "deep")


def test_too_many_elements_are_refused():
    with pytest.raises(UnreadablePageError, match="elements"):
        texts("<br>" * (MAX_NODES + 1))


@pytest.mark.parametrize("body", [b"", b" ", b"<!-- -->", b"\0", b"<"])
def test_bodies_without_markup_parse(body):
    assert len(parse_page(body).fields) <= 1


def test_xpath_finds_the_element_even_with_a_prefixed_tag():
    page = parse_page(b"<div>a</div><div><p>b</p><fb:like>c</fb:like></div>")
    for field in page.fields:
        assert page.root.xpath(page.xpath(field.node.element)) == [field.node.element]


def test_hidden_is_inherited():
    page = parse_page(b'<div style="display: none"><p>a</p></div><p hidden>b</p><p>c</p>')
    assert [field.node.hidden for field in page.fields] == [True, True, False]


def test_links_resolve_only_where_the_address_is_known():
    link = b'<a href="../x">x</a>'
    canonical = b'<link rel="canonical" href="https://shop.test/a/b/c">'
    pages = [parse_page(link), parse_page(canonical + link), parse_page(link, url="https://live.test/a/b/c")]
    assert [page.link_of(page.fields[0]) for page in pages] == [
        "../x",
        "https://shop.test/a/x",
        "https://live.test/a/x",
    ]


def test_content_before_an_omitted_body_tag_is_kept():
    assert texts("<title>T</title><nav><a>Home</a></nav><h1>x</h1>") == ["Home", "x"]
    assert texts("<title>T</title><main>all</main>") == ["all"]


@pytest.mark.parametrize(
    "href", ["java&#9;script:go()", "&#1;JavaScript:go()", "java\nscript:go()", "data:text/html,x"]
)
def test_a_link_that_runs_a_script_leads_nowhere(href):
    page = parse_page(f'<a href="{href}">x</a>'.encode(), url="https://shop.test/")
    assert page.link_of(page.fields[0]) is None


@pytest.mark.parametrize("inert", ["noscript", "template", "NOSCRIPT"])
@pytest.mark.parametrize("inner", ["<div><img>", "<table><tr><td>x", "x</div></div>", "<iframe src=a>", "<td>a<td>b"])
def test_an_inert_element_ends_at_its_end_tag(inert, inner):
    page = parse_page(f"<div id=all><{inert} class=a>{inner}</{inert}><p>shown</p></div>".encode())
    assert [(field.text, field.node.parent.element.get("id")) for field in page.fields] == [("shown", "all")]


def test_a_template_that_holds_another_ends_at_its_end_tag():
    assert texts("<template><div><template><p>a</p></template><div>b</template><p>shown</p>") == ["shown"]


def test_a_declarative_shadow_root_is_read_as_it_is_shown():
    inner = "<x-value><template shadowrootmode=closed><b><slot>none</slot></b></template><slot></slot></x-value>"
    root = f"<template shadowrootmode=open><style>p{{}}</style><slot name=k>Key</slot>{inner}</template>"
    html = f"<x-row>{root}59 cm<i slot=k>Width</i><i slot=x>unslotted</i></x-row><x-row>{root} 3 kg</x-row>end"
    assert texts(html) == ["Width", "59 cm", "Key", "3 kg", "end"]


@pytest.mark.parametrize("before", ["", "Warning: headers sent", "<b>Notice</b>", "<script>0</script>"])
def test_the_language_is_known_whatever_precedes_the_html_tag(before):
    page = parse_page(f'{before}<!doctype html><html lang="de"><head></head><body class="a"><p>x'.encode())
    assert (page.language, page.root.find("body").get("class")) == ("de", "a")


@given(st.lists(st.sampled_from([*"ab/.?#;=:% \t", ".."]), max_size=8).map("".join))
def test_a_link_from_the_root_resolves_as_the_standard_library_has_it(rest):
    url, href = "https://shop.example/a/b?c", f"/x{rest}".strip()
    assert parse_page(b"", url=url).resolve(href) == urljoin("https://shop.example", href)
