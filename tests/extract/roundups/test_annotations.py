import csv

import pytest

from openceres.errors import InputError
from openceres.extract.roundups.annotations import label_pages, read_annotations, to_csv
from openceres.extract.roundups.extractor import ListExtractor
from openceres.extract.roundups.items import LabelledPage
from openceres.extract.roundups.nodes import labels_of
from tests.extract.roundups.layouts import LAYOUTS, html_of, page_of

HEADER = "Site,URL,Product Index,Attr. Name,Num. Extracted,XPath,Text\n"


@pytest.fixture
def load(tmp_path):
    def load(text, *pages):
        (tmp_path / "labels.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return label_pages(read_annotations(tmp_path / "labels.csv"), pages or [page_of(html_of())])

    return load


def labelled(html, name="page.html"):
    page = page_of(html, name)
    return LabelledPage("notes.example", page, ListExtractor().items(page))


def test_rows_are_those_of_table_1():
    assert to_csv([labelled(html_of())]).splitlines()[:2] == [
        HEADER.strip(),
        "notes.example,page.html,1,Product Name,1,/html/body[1]/h2[1],['Brenna Swift 2']",
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_what_is_exported_imports_as_the_same_labels(load, layout):
    before = labelled(html_of(layout=layout))
    [after] = load(to_csv([before]), before.page)
    assert len(after.items) == 4
    assert labels_of(after.items) == labels_of(before.items)
    assert [item.offers[0].href for item in after.items] == [item.offers[0].href for item in before.items]


def test_a_page_that_is_not_a_list_keeps_a_row_and_its_name_stays_text(load):
    plain = labelled("<p>Hello</p>", name="=1+1.html")
    text = to_csv([plain])
    assert list(csv.reader(text.splitlines()))[1][1] == "'=1+1.html"
    assert [(page.page.name, page.items) for page in load(text, plain.page)] == [("=1+1.html", [])]


def test_a_file_edited_in_a_spreadsheet_is_read(load):
    page = page_of(html_of(layout="ranked sections", head='<link rel="canonical" href="https://www.notes.example/k/">'))
    rows = [
        "\ufefftext;site;url;product index;attr name;num extracted;xpath",
        "Okoro Gooseneck;notes;notes.example/k;1;product_name;;//section[2]/h2",
        "1. Brenna Swift 2;notes;notes.example/k;0;Product Name;;",
        ";;;;;;",
        ";notes;notes.example/k;0;Review Text;;//section[1]/p[2]",
    ]
    [found] = load("\r\n".join(rows), page)
    assert [item.name.text for item in found.items] == ["1. Brenna Swift 2", "2. Okoro Gooseneck"]
    assert [paragraph.text[:7] for paragraph in found.items[0].review] == ["Its lid"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("Site,URL\n", "lacks the columns Product Index"),
        (HEADER, "has no rows"),
        (b"\xff\xfe\x00", "lacks the columns"),
        (HEADER + "s,page.html,1,Price,1,//h2,", "line 2: Attr. Name is 'Price'"),
        (HEADER + "s,page.html,first,Product Name,1,//h2,", "Product Index is 'first'"),
        (HEADER + "s,page.html,1,Product Name,1,//h2[,", "not an XPath"),
        (HEADER + "s,page.html,1,Product Name,1,//h2,Another kettle", "is nowhere else"),
        (HEADER + "s,page.html,1,Product Name,1,,Check price", "4 other places"),
        (HEADER + "s,page.html,1,Review Text,1,//p,", "has no Product Name"),
        (HEADER + "s,lost.html,1,Product Name,1,//h2,", "lost.html is not among the pages"),
    ],
)
def test_a_faulty_file_is_refused_with_the_reason(load, text, complaint):
    with pytest.raises(InputError, match=complaint):
        load(text)
