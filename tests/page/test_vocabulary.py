from collections import Counter

import pytest

from openceres.page.locales import conventions_of
from openceres.page.relations import standard_relation
from openceres.page.terms import read_term
from openceres.page.text import match_key
from openceres.page.vocabulary import word_lists


def test_no_label_has_two_meanings():
    meanings = Counter(key for labels in word_lists("labels").values() for key in set(map(match_key, labels)))
    assert [key for key, count in meanings.items() if count > 1 or not key] == []


def test_the_common_month_names_are_those_of_the_locales():
    tags = ("de", "fr", "es", "pt", "it", "nl", "sv", "da", "pl", "cs", "hr", "tr", "ru", "uk", "ar", "ar_SY")
    meanings = {own for tag in tags for own in conventions_of(tag).months.items()}
    for month, names in word_lists("months").items():
        for name in names:
            assert {number for own, number in meanings if own == name} == {int(month)}, name


@pytest.mark.parametrize(
    ("label", "relation"),
    [
        ("Prix :", "price"),
        ("Price (EUR)", "price"),
        ("Price (incl. tax)", "price"),
        ("Price (per kg)", None),
        ("Shipping price", None),
        ("Art.-Nr.", "sku"),
        ("Author(s)", "author"),
        ("ブランド", "brand"),
        ("Finish", None),
    ],
)
def test_standard_relation(label, relation):
    assert standard_relation(label) == relation


@pytest.mark.parametrize(
    ("term", "texts"),
    [
        (
            "InStock",
            ["In stock (22 available)", "Only 3 left in stock.", "In stock, no delivery fee", "Skladom > 5 ks"],
        ),
        ("InStock", ["Sofort lieferbar", "Есть в наличии", "在庫あり。", "Disponibile", "In stock, will ship today"]),
        ("OutOfStock", ["¡Agotado!", "Not in stock", "0 in stock", "Nicht auf Lager", "Нет в наличии", "暂时缺货"]),
        (
            "OutOfStock",
            ["Sold out, back in stock soon", "Non disponibile", "Stokta yok", "Rupture de stock", "没有现货"],
        ),
        ("OutOfStock", ["Back in stock soon", "Soon in stock", "In stock again soon", "Email me when back in stock"]),
        ("OutOfStock", ["Bald wieder auf Lager", "Bientôt de retour en stock", "Avísame cuando esté disponible"]),
        ("OutOfStock", ["In stock on 3 May", "In stock in 2 weeks", "Lieferbar ab 03.05.2027", "Expected in stock"]),
        ("InStock", ["Back in stock!", "Wieder auf Lager", "Low stock, order soon", "In stock in 3 stores"]),
        ("true", ["Yes", "✔️", "Oui", "Да", "Yes (64)"]),
        ("false", ["No", "✗", "nein", "なし"]),
        (None, ["Almost sold out", "Available on backorder", "Sold out?", "Restocking fee", "No. 5", "Yes and no", ""]),
    ],
)
def test_terms(term, texts):
    assert {text: (read_term(text) or [None])[0] for text in texts} == dict.fromkeys(texts, term)
