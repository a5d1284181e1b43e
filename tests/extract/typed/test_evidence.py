import pytest

from openceres.extract.typed.evidence import evidence_of
from openceres.page.fact import Stated


@pytest.mark.parametrize(
    ("label", "value", "number", "unit", "relation"),
    [
        ("Weight (g)", "477", 477, "g", "weight"),
        ("Gewicht [kg]", "2.5", 2.5, "kg", "weight"),
        ("Height, cm", "72", 72, "cm", "height"),
        ("Width in mm", "90", 90, "mm", "width"),
        ("Weight (g)", "2 kg", 2, "kg", "weight"),
        ("Price (€)", "52.50", 52.5, "€", "price"),
        ("Price (€/kg)", "4.20", 4.2, "€/kg", None),
        ("Price (₹ Lakh)", "45.5", 4_550_000, "₹", "price"),
        ("Revenue ($m)", "12", 12_000_000, "$", None),
        ("Population (in thousands)", "340", 340_000, None, None),
        ("Runtime (min)", "95", 95, "min", "duration"),
        ("Players (min)", "2", 2, None, None),
        ("Page(s)", "320", 320, None, None),
        ("Rooms (total)", "4", 4, None, None),
        ("Price", "6 ft", 6, "ft", None),
        ("Weight", "$6", 6, "$", None),
    ],
)
def test_a_label_gives_its_unit_and_a_relation_that_suits_the_value(label, value, number, unit, relation):
    told = evidence_of(label, value, "en", None)
    assert (told.number, told.unit, told.by_label) == (number, unit, relation)


@pytest.mark.parametrize(
    ("value", "part", "number"),
    [
        ("₹ 1.25 Kharab", "₹ 1.25", None),
        ("From $25", "$25", None),
        ("Now $25 (was $30)", "$25", 25),
        ("1.299", "1.299", 1299),
    ],
)
def test_a_part_of_a_value_gives_its_number_only_where_the_words_beside_it_are_understood(value, part, number):
    assert evidence_of("Preis", value, "de", None, Stated("price", part)).number == number
