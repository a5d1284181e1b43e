from collections import defaultdict

import pytest

from openceres.errors import InputError
from openceres.kb.file import read_kb
from openceres.kb.linking.linker import unmet_settings
from openceres.page.addresses import addresses_of
from openceres.page.document import parse_page
from openceres.pipeline.upkeep import remove_site
from openceres.site.file import make_site
from openceres.site.home import Home
from tests.support import library
from tests.support.catalogues import LEAGUE, WIKI, publish

pytestmark = pytest.mark.slow

KETTLE = {"Price": "$40.00", "Weight": "1.2 kg", "Finish": "Steel"}
CODED = {"ISIN": "XS0012345678", "Town": "Hull"}
# Values count for how rare they are, so there must be things that lack them.
OTHERS = {f"other-{n}": (f"Pan {n}", {"Price": f"${n}.00", "Weight": f"{n} g", "Finish": "Iron"}) for n in range(1, 13)}


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


def entities(home):
    rows = library.rows(home, "SELECT DISTINCT concat_ws('#', page, item) AS place, entity FROM current_triples")
    return {row["place"]: row["entity"] for row in rows}


def merged(home):
    groups = defaultdict(list)
    for place, entity in sorted(entities(home).items()):
        groups[entity].append(place)
    assert None not in groups
    return [" ".join(group) for group in groups.values() if len(group) > 1]


def test_a_sites_repeated_pages_are_one_thing_and_its_namesakes_are_not(home):
    pages = {
        "a1": ("Wren Kettle", KETTLE | {"Category": "Kitchen"}),
        "a2": ("WREN kettle", KETTLE | {"Category": "Sale"}),
        "a3": ("Wren Kettle", KETTLE),
        "b1": ("Gull Kettle", KETTLE | {"Colour": "Red"}),
        "b2": ("Gull Kettle", KETTLE | {"Colour": ["Red", "Blue"]}),
        "c1": ("Tern Kettle", KETTLE),
        "c2": ("Tern Kettle+", KETTLE),
        "d1": ("Teapot", {"SKU": "T-1", "Viewed": "3"}),
        "d2": ("Teapot", {"SKU": "T-1", "Viewed": "4"}),
        "d3": ("Teapot", {"SKU": "T-2"}),
        "e1": ("Untitled", {"Finish": "Iron"}),
        "e2": ("Untitled", {"Finish": "Iron"}),
        "toys/f1": ("Whistling Toy Kettle", {"Price": "$9.00"}),
        "toys/list/1": [
            ("Whistling Toy…", {"url": "../f1"}),
            ("Cup", {"url": "/contact"}),
            ("Jug", {"url": "/contact"}),
            ("Room", {"url": "rooms/1", "Price": "$77.00"}),
            ("Room", {"url": "rooms/2", "Price": "$77.00"}),
        ],
    }
    publish(home, "shop", pages | OTHERS)
    assert merged(home) == ["a1 a2 a3", "d1 d2", "toys/f1 toys/list/1#1"]
    [apart] = library.rows(home, "SELECT linked, verdict, differing FROM entity_links WHERE subject = 'Gull Kettle'")
    assert apart == {"linked": False, "verdict": "different", "differing": ["Colour"]}


def test_identifiers_link_whatever_the_names_and_part_whatever_the_facts(home):
    book = {"Author": "Ines Orrick", "Pages": "211", "Published": "2001-02-13"}
    publish(
        home,
        "one",
        {
            "a1": ("Tides", {"ISBN-10": "0-8044-2957-X"}),
            "b1": ("Low Water", book | {"ISBN": "9780140449136"}),
            "c1": ("Kettle", {"EAN": "0000000000000"}),
            "d1": ("Boxed set", {"ISBN": ["9780262033848", "9780131103627"]}),
            "e1": ("Tove", {"sameAs": "http://www.wiki.test/Q7/"}),
            "f1": ("Soap", {"UPC": "036000291452"}),
        },
    )
    publish(
        home,
        "two",
        {
            "a2": ("Die Gezeiten", {"EAN": "9780804429573"}),
            "b2": ("Low Water", book | {"ISBN": "9780143105954"}),
            "c2": ("Toaster", {"EAN": "0000000000000"}),
            "d2": ("Volume one", {"ISBN": "9780262033848"}),
            "https://wiki.test/Q7": ("T. Aldan", {"Born": "1990-01-20"}),
            "f2": ("Seife", {"EAN": "0036000291452"}),
        },
    )
    assert merged(home) == ["a1 a2", "e1 https://wiki.test/Q7", "f1 f2"]


def test_two_sites_share_players_and_relations_and_show_their_conflicts(home):
    publish(home, "league", LEAGUE)
    publish(home, "wiki", WIKI)
    assert merged(home) == [f"l{n} w{n}" for n in range(5)]
    relations = library.rows(home, "SELECT DISTINCT predicate, relation FROM current_triples")
    assert {row["predicate"]: row["relation"] for row in relations} == {
        **{"Birth date": "birthDate", "Born": "birthDate", "Weight": "weight", "Listed weight": "weight"},
        **{"Club": "club", "Plays for": "club", "Role": "role", "Roles": "role"},
        **dict.fromkeys(("Rank", "Captain", "Married")),
    }
    assert library.rows(
        home, "SELECT relation, site, object, other_object FROM conflicts WHERE relation <> 'Rank'"
    ) == [{"relation": "club", "site": "league", "object": "Gulls", "other_object": "Herons"}]


def test_ids_last_and_do_not_depend_on_the_order_of_linking(home):
    publish(home, "wiki", WIKI)
    first = entities(home)
    publish(home, "league", LEAGUE)
    assert entities(home)["l0"] == entities(home)["w0"] == first["w0"]

    publish(home, "wiki", {page: WIKI[page] for page in WIKI if page != "w0"} | {"w1": ("B. Korrin", WIKI["w1"][1])})
    later = entities(home)
    assert (later["l0"], later["w1"]) == (first["w0"], first["w1"])

    before = library.rows(home)
    home.kb_path.unlink()
    assert library.rows(home) == before

    remove_site(home, "wiki")
    assert not set(entities(home).values()) & set(first.values())
    assert library.rows(home, "FROM entity_links") == library.rows(home, "FROM shared_relations") == []
    assert library.rows(home, "SELECT DISTINCT relation FROM triples WHERE predicate = 'Club'") == [{"relation": None}]


def test_an_item_keeps_its_entity_when_it_moves_and_is_renamed(home):
    kettle, pan = ({"url": f"https://shop.test/{name}", "Price": "$4"} for name in ("kettle", "pan"))
    publish(home, "shop", {"1": [("Kettle", kettle), ("Pan", pan)]})
    before = entities(home)
    publish(home, "shop", {"1": [("Pan", pan | {"Price": "$5"})], "2": [("Kettle II", kettle)]})
    assert entities(home) == {"1#1": before["1#2"], "2#1": before["1#1"]}
    assert len(library.rows(home, "SELECT DISTINCT entity FROM triples")) == 2


def test_a_name_that_fits_two_things_or_a_remake_links_nothing(home):
    def film(n, year):
        facts = {"Studio": f"Studio {n}", "Writer": f"Writer {n}", "Based on": f"Novel {n}"}
        return f"Film {n}", facts | {"Shown": f"Spring {year}", "Lead": f"Actor {n} of {year}"}

    colours = {"k1": ("Kettle (red)", KETTLE), "k2": ("Kettle (blue)", KETTLE), "j1": ("Jug (red)", {"Weight": "7 kg"})}
    publish(home, "one", {f"old{n}": film(n, 1980) for n in range(8)} | colours | OTHERS)
    plain = {"k": ("Kettle", KETTLE), "j2": ("Jug (blue)", {"Weight": "7 kg"})}
    publish(home, "two", {f"new{n}": film(n, 2020) for n in range(8)} | plain)
    assert merged(home) == []
    assert library.rows(home, "SELECT verdict FROM entity_links WHERE other_page = 'k'") == [{"verdict": "same"}] * 2


def test_the_site_file_gives_a_key_and_forces_or_forbids_links(home):
    pages = {
        "a1": ("Kettle", {"Lot": "七"}),
        "a2": ("Bouilloire", {"Lot": "七"}),
        "b1": ("Wok", KETTLE | {"Lot": "n/a"}),
        "b2": ("Wok", KETTLE | {"Lot": "n/a"}),
        "c1": ("Mixer", {"Lot": "8"}),
    }
    rules = {"same": [["c1", {"site": "later", "page": "list", "item": "Blender"}]], "different": ["b1", "b2"]}
    version = publish(home, "shop", pages | OTHERS, key="lot", entities=rules)
    assert merged(home) == ["a1 a2"]
    with read_kb(home.kb_path) as kb:
        assert unmet_settings(kb, "shop", version.linking) == [
            "entities.same: later has published no facts about an item Blender on list."
        ]
    publish(home, "later", {"list": [("Blender", {"Lot": "七"})]})
    assert merged(home) == ["a1 a2", "c1 list#1"]
    publish(home, "shop", pages | OTHERS)
    assert merged(home) == ["b1 b2"]
    with pytest.raises(InputError, match="entities: a and b are under both"):
        make_site("shop", {"source": "pages", "entities": {"same": ["a", "b"], "different": ["b", "a"]}})


def test_language_copies_are_one_thing_unless_they_only_name_the_home_pages(home):
    def addresses(path, named):
        links = "".join(f'<link rel=alternate hreflang={tag} href="/{tag}/{named}">' for tag in ("en", "de"))
        return addresses_of(parse_page(f"<html lang={path[:2]}>{links}".encode(), url=f"https://shop.test/{path}"))

    names = {"en/k": "Kettle", "de/k": "Kocher", "en/p": "Pan", "de/t": "Topf"}
    told = {path: addresses(path, "k" if path.endswith("k") else "") for path in names}
    publish(home, "shop", {path: (name, {"Note": path}) for path, name in names.items()}, told)
    assert merged(home) == ["de/k en/k"]


def test_a_mistyped_isbn_links_nothing(home):
    publish(home, "a", {"a1": ("Tides", {"ISBN": "0-8044-2957-1"}), "a2": ("Dunes", {"ISBN": "0-306-40615-2"})})
    publish(home, "b", {"b1": ("Reefs", {"ISBN": "9780804429573"}), "b2": ("Dünen", {"ISBN": "9780306406157"})})
    assert library.rows(home, "SELECT count(DISTINCT entity) AS n FROM triples") == [{"n": 3}]


@pytest.mark.parametrize(
    ("one", "other", "are_alike"),
    [
        ("पिता", "पति", False),
        ("ガラス", "カラス", False),
        ("ป่า", "ป้า", False),
        ("Inés ガ", "INES カ\u3099", True),
        ("FG", "FG%", False),
    ],
)
def test_only_accents_are_ignored_in_names_and_labels(home, one, other, are_alike):
    publish(home, "a", {"a1": ("Tides", {"Colour": "red"})})
    assert library.rows(home, f"SELECT label_stem('{one}') = label_stem('{other}') AS alike") == [{"alike": are_alike}]


@pytest.mark.parametrize(
    ("name", "ours", "theirs", "is_linked"),
    [
        ("Wren Mills", {"ISIN": "XS0012345678"}, {"ISIN": "XS0012345678"}, True),
        ("Wren Mills", {"ISIN": "XS0012345678"}, {"ISIN": "XS0087654321"}, False),
        ("Wren Mills", {"Born": "1991-03-24"}, {"Born": "March 24, 1991"}, True),
        ("Mills Wren", {"Born": "1991-03-24", "Town": "Hull"}, {"Born": "March 24, 1991", "Town": "Hull"}, True),
        ("Mills Wren", {"Town": "Hull"}, {"Town": "Hull"}, False),
        ("Misosazai", CODED, CODED | {"English title": "Wren Mills"}, True),
    ],
)
def test_a_code_or_a_birthday_outweighs_what_changes_with_time(home, name, ours, theirs, is_linked):
    def others(site):
        values = (
            {"ISIN": f"XS{site}0000000{n}", "Born": f"198{site}-01-1{n}", "Town": f"{site}{n}ton"} for n in range(9)
        )
        return {f"{site}-{n}": (f"Pan {site}{n}", own) for n, own in enumerate(values)}

    publish(home, "a", others(1) | {"a": ("Wren Mills", ours | {"Club": "Gulls", "Role": "Guard", "Rank": "3"})})
    publish(home, "b", others(2) | {"b": (name, theirs | {"Club": "Terns", "Role": "Wing", "Rank": "9"})})
    assert (entities(home)["a"] == entities(home)["b"]) is is_linked
