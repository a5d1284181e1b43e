import pytest

from tests.support.catalogues import publish
from tests.support.library import rows

KETTLE = "https://shop.test/p/kettle"


@pytest.mark.parametrize(
    ("one", "other", "name", "entities"),
    [
        (KETTLE, f"{KETTLE}/specifications", "Wren Kettle - Specifications", 1),
        (f"{KETTLE}/overview", f"{KETTLE}/reviews?page=2", "Customer reviews for Wren Kettle (page 2 of 5)", 1),
        (f"{KETTLE}/", f"{KETTLE}/spare-parts", "Wren Kettle", 1),
        ("https://shop.test/p.php?id=3", "https://shop.test/p.php?id=3&tab=data", "Wren Kettle", 1),
        ("kettle.html", "kettle-specs.html", "Wren Kettle specs", 1),
        ("https://shop.test/p.php?id=3", "https://shop.test/p.php?id=4&tab=data", "Wren Kettle", 2),
        ("https://shop.test/?page=3", "https://shop.test/?page=4", "Wren Kettle XL", 2),
        (KETTLE, f"{KETTLE}/2", "Wren Kettle", 2),
        (KETTLE, f"{KETTLE}/wren-kettle", "Wren Kettle", 2),
        (KETTLE, f"{KETTLE}/lid", "Wren Kettle lid", 2),
    ],
)
def test_the_tabs_of_a_thing_are_one_entity(home, one, other, name, entities):
    publish(home, "shop", {one: ("Wren Kettle", {"Rating": "4.5"}), other: (name, {"Rating": "3", "Weight": "1 kg"})})
    assert len(rows(home, "SELECT DISTINCT entity FROM triples")) == entities
