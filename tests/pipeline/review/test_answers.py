"""From facts to a sheet, and from its answers to rules."""

import pytest

from openceres.extract.evidence.shown import ShownPage
from openceres.page.document import parse_page
from openceres.page.fact import Fact
from openceres.pipeline.review.answers import BadAnswerError, Corrections
from openceres.pipeline.review.parts import Answer, SheetPage
from openceres.pipeline.review.sheet import Sheet
from openceres.pipeline.review.text import write_sheet
from openceres.site.corrections import sections_of
from openceres.site.file import make_site


def sheet_of(body=lambda n: "", facts=lambda n: (), types=("kettle",) * 4, **settings):
    pages = []
    for n, page_type in enumerate(types):
        page = parse_page(f"<h1>Kettle {n}</h1><main>{body(n)}</main>".encode(), f"{n}")
        pages.append(SheetPage(ShownPage(page), list(facts(n)), page_type))
    return Sheet(make_site("shop", {"source": "pages", **settings}), pages)


def fact(label, *section, record=None):
    return Fact("Kettle", label, "3", 0.8, "/html", section, record=record)


def stated(n):
    yield from (fact("Weight", "Kettle"), fact("Weight", "Box"), fact("Height", "Box"), fact("date"))
    yield from (fact(label, f"{n + 2} reviews", record=1) for label in ("date", "text"))
    yield fact("text", record=2)


def part(sheet, title, of="topic", section=None, page_type="kettle"):
    wanted = (title, of, section, page_type)
    return next(own for own in sheet.parts.values() if (own.title, own.of, own.section, own.page_type) == wanted)


@pytest.mark.parametrize(
    ("which", "rule"),
    [
        (("Height",), "Height"),
        (("Weight", "topic", "Box"), {"label": "Weight", "section": "Box"}),
        (("Section “Box”", "topic", "Box"), {"section": "Box"}),
        (("date",), {"label": "date", "of": "topic"}),
        (("date", "records", "0 reviews"), {"label": "date", "of": "records"}),
        (("Records under “0 reviews”", "records", "0 reviews"), {"section": "0 reviews", "of": "records"}),
        (("Records under no one heading", "records", ""), {"section": "", "of": "records"}),
    ],
)
def test_a_drop_is_the_simplest_rule_that_spares_what_is_kept(which, rule):
    sheet = sheet_of(facts=stated)
    site = Corrections(sheet, {part(sheet, *which): Answer("drop")}).site
    assert sections_of(site) == {"predicates": {"drop": [rule]}}
    after = sheet_of(facts=stated, **sections_of(site))
    dropped = part(after, *which)
    assert {own for own in after.parts.values() if own.facts and not own.is_kept} - {*dropped.members} == {dropped}
    assert sections_of(Corrections(after, {dropped: Answer("keep")}).site) == {}


def test_a_field_is_dropped_from_one_page_type_whatever_that_is_renamed_to():
    types = ("kettle", "kettle", "mug", "mug")
    sheet = sheet_of(facts=stated, types=types)
    sections = sections_of(Corrections(sheet, {part(sheet, "Height", page_type="mug"): Answer("drop")}).site)
    after = sheet_of(facts=stated, types=types, page_types={"rename": {"mug": "cup"}}, **sections)
    assert [(own.page_type, own.label) for own in after.parts.values() if own.facts and not own.is_kept] == [
        ("mug", "Height")
    ]


def test_keeping_one_field_of_a_dropped_section_leaves_the_others_dropped():
    sheet = sheet_of(facts=stated, predicates={"drop": [{"section": "Box"}]})
    site = Corrections(sheet, {part(sheet, "Height"): Answer("keep")}).site
    assert sections_of(site) == {"predicates": {"drop": [{"label": "Weight", "section": "Box"}]}}


def test_keeping_a_field_leaves_the_rules_for_values():
    def facts(n):
        yield Fact("Kettle", "Brand", "Acme" if n else "none", 0.8, "/html")

    sheet = sheet_of(facts=facts, predicates={"drop": ["Brand", {"value": "none"}]})
    site = Corrections(sheet, {part(sheet, "Brand"): Answer("keep")}).site
    assert sections_of(site) == {"predicates": {"drop": [{"value": "none"}]}}


def test_a_label_is_not_taught_where_that_would_merge_two_fields():
    sheet = sheet_of(facts=stated)
    with pytest.raises(BadAnswerError, match="under several headings"):
        Corrections(sheet, {part(sheet, "Weight", section="Box"): Answer("keep", split=True)})


def test_fields_that_share_a_label_are_named_apart():
    sheet, name = sheet_of(facts=stated), "Weight"
    answers = {part(sheet, name, section="Box"): Answer("keep", "Gross"), part(sheet, "date"): Answer("keep", "Made")}
    after = sheet_of(facts=stated, **sections_of(Corrections(sheet, answers).site))
    fields = [own for own in after.parts.values() if own.label in (name, "date")]
    assert sorted(own.name for own in fields) == ["Gross", "Made", "Weight", "date"]
    site = Corrections(after, {part(after, "Made"): Answer("keep", relation="dateCreated")}).site
    assert site.predicates.names[0].model_dump() == {
        "label": "date",
        "of": "topic",
        "name": "Made",
        "relation": "dateCreated",
    }


@pytest.mark.parametrize(
    ("body", "values"),
    [
        ("<h2>Care</h2><p>Rinse {0} times.</p><p>Dry it.</p><h2>Other</h2><p>{0}</p>", ["Rinse 0 times. Dry it."]),
        ("<p>Care: rinse {0} times<br>Colour: red {0}</p>", ["rinse 0 times"]),
        ("<div><b>Care</b><ul><li>Rinse {0}<li>Dry {0}</ul><a href=/all>See all</a></div>", ["Rinse 0", "Dry 0"]),
        ("<table><tr><th>Size<th>Care<tr><td>{0} l<td>Rinse {0}</table>", ["Rinse 0"]),
        ("<div><b>{0}5</b> <span>Care</span></div>", ["05"]),
        ("<p>Boils well. Care 3 May 202{0}, and so on</p>", ["3 May 2020"]),
        ("<ul><li><a href=#a>Use</a><li><a href=#b>Care</a></ul><p id=a>Boil {0}</p><p id=b>Rinse {0}", ["Rinse 0"]),
    ],
    ids=["heading", "line", "list", "column", "after its value", "within a text", "tab"],
)
def test_a_label_that_gives_nothing_is_listed_with_what_it_governs(body, values):
    assert part(sheet_of(body.format), "Care").values["0"] == values


def test_page_text_stays_within_its_comment():
    def facts(n):
        yield Fact(f"Kettle {n}", "Note\ndrop 1234", f"{n}\u2028drop 5678\r\x1b[2J\x85subject 9abc", 0.8, "/html")

    lines = write_sheet(sheet := sheet_of(facts=facts)).splitlines()
    assert [line.split()[1] for line in lines if line.partition("#")[0].strip()] == list(sheet.parts)
    assert "\x1b" not in "".join(lines)


def test_very_many_rare_labels_are_one_line_that_drops_them_all():
    def facts(n):
        yield from (Fact("Kettle", f"Cited {n}-{k}", "1999", 0.5 + k / 999, "/html") for k in range(100))
        yield fact("Weight")

    sheet = sheet_of(facts=facts)
    assert write_sheet(sheet).count("# Cited") == 30
    site = Corrections(sheet, {part(sheet, "Rare labels"): Answer("drop")}).site
    assert len(site.predicates.drop) == 370
