from openceres.page.document import parse_page
from openceres.page.fact import Fact
from openceres.report.outline import outlined

BODY = "/html/body[1]"


def outline(html, *facts):
    return parse_page(outlined(parse_page(html.encode()), facts, {}).encode()).root


def marked(root, role):
    return ["".join(element.itertext()) for element in root.xpath(f"//*[contains(@data-openceres, '{role}')]")]


def test_a_label_and_value_in_one_text_node_are_outlined_apart():
    line = f"{BODY}/p[1]"
    fact = Fact("Tide", "Pages", "212", 1, line, label_xpath=line, subject_xpath=f"{BODY}/h1[1]")
    root = outline("<h1>Tide <small>(book)</small></h1><p>Pages:\n 212 in all</p>", fact)
    assert [marked(root, role) for role in ("subject", "label", "value")] == [["Tide"], ["Pages"], ["212"]]
    assert "".join(root.find(".//p").itertext()) == "Pages:\n 212 in all"


def test_a_value_across_inline_markup_is_outlined_whole():
    root = outline("<p>H<sub>2</sub>O</p>", Fact("Water", "Formula", "H2O", 1, f"{BODY}/p[1]"))
    assert marked(root, "value") == ["H2O"]


def test_each_fact_has_an_anchor_on_its_own_value():
    facts = [Fact("Tide", "Author", name, 1, f"{BODY}/p[1]") for name in ("Ann Lee", "Ann")]
    root = outline("<p>Ann Lee<br>Ann</p>", *facts)
    assert ["".join(root.xpath(f"//*[@id='openceres-{n}']/..//text()")) for n in (0, 1)] == ["Ann Lee", "Ann"]


def test_list_items_are_numbered_and_framed():
    html = "<main><div><h2>Kettle</h2><p>Fast</p></div><div><h2>Jug</h2><p>Slow</p></div></main>"
    facts = [
        Fact(name, predicate, text, 1, f"{BODY}/main[1]/div[{item}]/{tag}[1]", item=item)
        for item, name, review in [(1, "Kettle", "Fast"), (2, "Jug", "Slow")]
        for predicate, tag, text in [("product_name", "h2", name), ("review_text", "p", review)]
    ]
    root = outline(html, *facts)
    assert marked(root, "item") == ["KettleFast", "JugSlow"]
    assert marked(root, "subject") == ["Kettle", "Jug"]
    assert root.xpath("//h2//@title") == ["1", "2"]


def test_a_spot_that_cannot_be_shown_is_passed_over():
    spots = ["/html/head[1]/title[1]", f"{BODY}/nothing[4]", "not an xpath ["]
    root = outline("<title>Tide</title><p>Text</p>", *(Fact("Tide", "Name", "Tide", 1, spot) for spot in spots))
    assert marked(root, "value") == []
