"""A simulated shop: what changes from night to night, and the ways in which its pages can go wrong."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

Values = dict[str, str]
# Each page's subject, and its values by label.
Catalogue = dict[str, tuple[str, Values]]

ORDINARY = {
    "A few prices, stocks and products change": 0.72,
    "A shop-wide sale of 10% to 70% begins": 0.05,
    "The sale ends": 0,
    "Every price moves by up to 15%, either way": 0.08,
    "A restock, or a rush that sells a third out": 0.06,
    "A new range adds half as many products": 0.03,
    "A fifth of the products go": 0.06,
}
_QUIET, _SALE, _SALE_ENDS, _REPRICING, _STOCK, _NEW_RANGE, _CLEAR_OUT = ORDINARY
_SYLLABLES = ("ba", "cor", "del", "fen", "gri", "hol", "isk", "lum", "mar", "nor", "pra", "sen", "tiv", "vol", "zan")


def _price(write: Callable[[float], str]) -> Callable[[Values], Values]:
    def rewrite(values: Values) -> Values:
        digits = re.sub(r"[^\d.]", "", values["Price"])
        return values | {"Price": write(float(digits))} if digits else values

    return rewrite


def _shifted(values: Values) -> Values:
    return dict(zip(values, list(values.values())[1:], strict=False))


_SUBJECTS, _NEIGHBOURS = "A banner becomes the subject", "Each product has the next one's values"
FAULTS: dict[str, Callable[[Values], Values] | None] = {
    "Price is `{{ product.price }}`": _price(lambda _: "{{ product.price }}"),
    "Price is `$0.00`": _price(lambda _: "$0.00"),
    "Price is in cents": _price(lambda price: f"${price * 100:,.0f}"),
    "Price is in another currency": _price(lambda price: f"€{price * 0.9:,.2f}"),
    'Price is "Log in to see"': _price(lambda _: "Log in to see"),
    'Brand is "Unknown"': lambda values: values | {"Brand": "Unknown"},
    "Released is 1970-01-01": lambda values: values | {"Released": "1970-01-01"},
    "Values slip by one row": _shifted,
    "Two text fields trade places": lambda values: values | {"Brand": values["Designer"], "Designer": values["Brand"]},
    _NEIGHBOURS: None,
    _SUBJECTS: None,
}


def _edit(pages: Catalogue, chosen: list[str], label: str, write: Callable[[str], str]) -> Catalogue:
    return {page: (pages[page][0], pages[page][1] | {label: write(pages[page][1][label])}) for page in chosen}


def _trade_prices(pages: Catalogue, order: list[str]) -> Catalogue:
    prices = [pages[page][1]["Price"] for page in order[:2]]
    return _edit(pages, order[:2], "Price", lambda _: prices.pop())


def _rename_brand(pages: Catalogue, order: list[str]) -> Catalogue:
    brand = pages[order[0]][1]["Brand"]
    return _edit(pages, [page for page in order if pages[page][1]["Brand"] == brand], "Brand", lambda _: "Nova")


# Right changes that look like faults. Each takes the pages and a random order of them, and gives those that change.
QUIRKS: dict[str, Callable[[Catalogue, list[str]], Catalogue]] = {
    'One product goes to "Price on request"': lambda pages, order: _edit(
        pages, order[:1], "Price", lambda _: "Price on request"
    ),
    "One product is given away": lambda pages, order: _edit(pages, order[:1], "Price", lambda _: "$0.00"),
    "Two products swap prices": _trade_prices,
    "Three titles are edited": lambda pages, order: {
        page: (f"{pages[page][0]} {word}", pages[page][1])
        for page, word in zip(order, ("II", "(2025)", "in oak"), strict=False)
    },
    "Two review counts jump": lambda pages, order: _edit(pages, order[:2], "Reviews", lambda n: f"{int(n) + 1}00"),
    "A brand is renamed": _rename_brand,
    'A tenth become "Discontinued"': lambda pages, order: _edit(
        pages, order[: max(2, len(order) // 10)], "Availability", lambda _: "Discontinued"
    ),
}


@dataclass
class _Product:
    name: str
    price: float
    stock: int
    reviews: int
    rating: float
    updated: date
    fixed: Values


class Shop:
    def __init__(self, size: int, chance: random.Random) -> None:
        self._size = size
        self._chance = chance
        self._today = date(2025, 1, 1)
        self._discount = 0.0
        self._made = 0
        self._brands = [self._word() for _ in range(max(4, size // 8))]
        self._products: dict[str, _Product] = {}
        self._add(size)

    def advance(self) -> str:
        """Lives through one day, and says which of `ORDINARY` it was."""
        chance = self._chance
        self._today += timedelta(days=1)
        [event] = chance.choices(list(ORDINARY), list(ORDINARY.values()))
        if self._discount and (event == _SALE or chance.random() < 0.2):
            event, self._discount = _SALE_ENDS, 0
        elif event == _SALE:
            self._discount = chance.choice((0.1, 0.2, 0.3, 0.5, 0.7))
        restock = chance.random() < 0.5
        for product in self._products.values():
            if event == _REPRICING or chance.random() < 0.03:
                product.price = max(1, round(product.price * chance.uniform(0.85, 1.15))) - 0.01
                product.updated = self._today
            if event == _STOCK and (restock or chance.random() < 1 / 3):
                product.stock = chance.randint(20, 200) if restock else 0
            elif chance.random() < 0.3:
                product.stock = max(0, product.stock - chance.randint(1, 5)) if product.stock else chance.randint(0, 60)
            if chance.random() < 0.1:
                product.reviews += chance.randint(1, 4)
                product.rating = min(5, max(1, product.rating + chance.choice((-0.1, 0.1))))
        gone = 0.2 if event == _CLEAR_OUT else 0.01
        self._products = {page: product for page, product in self._products.items() if chance.random() > gone}
        self._add(self._size // 2 if event == _NEW_RANGE else max(0, (self._size - len(self._products) + 1) // 2))
        return event

    def shown(self) -> Catalogue:
        return {page: (product.name, self._values(product)) for page, product in self._products.items()}

    def broken(self, fault: str, reach: float) -> Catalogue:
        """Today's pages, with the fault on a share of them."""
        pages = self.shown()
        struck = self._chance.sample(list(pages), max(2, round(reach * len(pages))))
        if rewrite := FAULTS[fault]:
            return pages | {page: (pages[page][0], rewrite(pages[page][1])) for page in struck}
        if fault == _SUBJECTS:
            return pages | {page: ("Free delivery this week", pages[page][1]) for page in struck}
        following = struck[1:] + struck[:1]
        return pages | {page: (pages[page][0], pages[other][1]) for page, other in zip(struck, following, strict=True)}

    def _values(self, product: _Product) -> Values:
        values = {"Price": f"${product.price * (1 - self._discount):,.2f}"}
        if self._discount:
            values |= {"Was": f"${product.price:,.2f}", "You save": f"{self._discount:.0%}"}
        return values | {
            "Availability": "In stock" if product.stock else "Out of stock",
            "Units left": str(product.stock),
            "Rating": f"{product.rating:.1f}",
            "Reviews": str(product.reviews),
            "Updated": product.updated.isoformat(),
            "Arrives": (self._today + timedelta(days=2 if product.stock else 14)).isoformat(),
            **product.fixed,
        }

    def _add(self, number: int) -> None:
        chance = self._chance
        for _ in range(number):
            self._made += 1
            fixed = {
                "Brand": chance.choice(self._brands),
                "Designer": f"{self._word()} {self._word()}",
                "Colour": chance.choice(("Black", "Black", "White", "Oak", "Grey")),
                "Weight": f"{chance.uniform(0.2, 40):.1f} kg",
                "Released": (self._today - timedelta(days=chance.randrange(3000))).isoformat(),
            }
            price = round(chance.lognormvariate(4, 1)) + 0.99
            figures = chance.randint(0, 60), chance.randrange(200), chance.uniform(3, 5)
            name = f"{self._word()} {self._word()}"
            self._products[f"{self._made}.html"] = _Product(name, price, *figures, self._today, fixed)

    def _word(self) -> str:
        return "".join(self._chance.choices(_SYLLABLES, k=3)).capitalize()
