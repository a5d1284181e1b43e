import pytest
from lxml import html

from openceres.errors import InputError
from openceres.kb.reading import open_kb
from openceres.report.entity import describe_entity
from openceres.report.links import ServedLinks
from openceres.report.rendering import render
from openceres.site.home import Home
from tests.support.catalogues import LEAGUE, WIKI, publish


def test_an_entity_shows_each_values_sources_but_only_of_sites_that_may_be_read(tmp_path):
    home = Home(tmp_path)
    publish(home, "league", LEAGUE)
    publish(home, "wiki", WIKI | {"w0": (WIKI["w0"][0], WIKI["w0"][1] | {"Motto": "<script>go()</script>"})})
    with open_kb(home) as kb:
        [(entity,)] = kb.execute("SELECT DISTINCT entity FROM triples WHERE page IN ('l0', 'w0')").fetchall()
        whole, confined = (
            render("entity.html", links=ServedLinks("", {}, str), entity=describe_entity(kb, entity, may_read))
            for may_read in (lambda site: True, lambda site: site == "league")
        )
        with pytest.raises(InputError, match="no entity"):
            describe_entity(kb, entity, lambda site: False)
    rows = {" ".join(row.text_content().split()) for row in html.fromstring(whole).iter("tr")}
    assert rows >= {
        "club sites disagree Gulls league: Club",
        "Herons wiki: Plays for",
        "role Guard league: Role, wiki: Roles",
        "Motto <script>go()</script> wiki: Motto",
    }
    assert any(row.startswith("linked league: l0 wiki: w0 name") for row in rows)
    assert "Gulls" in confined
    assert not any(word in confined for word in ("wiki", "Herons", "disagree"))
