import json

import pytest

from openceres.report.inspection import RunView
from openceres.report.standalone import report_html
from tests.support import library

pytestmark = pytest.mark.slow

FACTS = "SELECT basis, predicate, relation, object, number, unit, term FROM current_triples WHERE page = '1.html'"


def offer(n):
    """The price is shown and declared, the stock only shown, and the SKU only declared."""
    product = {"@type": "Product", "name": library.book(n)[0], "sku": f"0{n}77", "offers": {"price": f"{12 + n}.5"}}
    shown = f'<p class="price">${12 + n}.50</p><p class="stock">In stock</p><button class="buy">Buy</button>'
    return f'{shown}<script type="application/ld+json">{json.dumps(product)}</script>'


def facts(home):
    return {tuple(row.values()) for row in library.rows(home, FACTS)}


def test_a_shop_without_labels_is_published_named_by_seeds_and_switched_off(home, tmp_path):
    (folder := tmp_path / "shop").mkdir()
    for n in range(5):
        title = library.book(n)[0]
        (folder / f"{n}.html").write_text(f"<title>{title}</title><main><h1>{title}</h1>{offer(n)}</main>")
    seeds = tmp_path / "seeds.csv"
    seeds.write_text("title,cost,colour\n" + "".join(f"{library.book(n)[0]},{12 + n}.5,Teal\n" for n in (0, 2)))
    record = library.run(home, folder, seeds=str(seeds))
    stock = "inferred", "availability", "availability", "In stock", None, None, "InStock"
    price = "cost", "cost", "$13.50", 13.5, "$", None
    assert facts(home) == {("markup", *price), ("markup", "sku", "sku", "0177", None, None, None), stock}
    assert record.stages["train"].notices[0].startswith("1 seed column matched nothing on the sample pages: colour.")
    assert "0177" in report_html(RunView(home, "books", record.run_id), ["1.html"])

    library.run(home, folder, seeds=str(seeds), extract={"markup": False})
    assert facts(home) == {("inferred", *price), stock}
    library.run(home, folder, seeds=str(seeds), extract={"bare_values": False})
    assert {fact[3] for fact in facts(home)} == {"13.5", "0177"}


def test_a_redesign_does_not_turn_authors_into_brands(home, tmp_path):
    (folder := tmp_path / "shop").mkdir()

    def publish(kind, lead=""):
        for n in range(8):
            title, values = library.book(n)
            body = f'<h1>{title}</h1><p class="{kind}">{lead}<a href="/{kind}/{n}">{values["Author"]}</a></p>{offer(n)}'
            (folder / f"{n}.html").write_text(f"<title>{title}</title><main>{body}</main>")
        library.run(home, folder)

    publish("author", "by ")
    before = library.current_facts(home)
    publish("brand")
    assert library.current_facts(home) == before
    assert "author" in {predicate for _, predicate, _ in before}
