"""What a product's offers say of its price and stock."""

import re
from collections.abc import Iterator, Sequence

from openceres.extract.declared.agreement import figures
from openceres.extract.declared.statement import AMOUNT, MACHINE_NUMBER, Statement, own_statements
from openceres.page.markup import Entity

_RANGE = ("price", "lowPrice", "highPrice")
_OF_THE_OFFER = ("availability", "itemCondition", "sku", "gtin", "gtin8", "gtin12", "gtin13", "gtin14", "mpn")
_FORMER = re.compile("ListPrice|Strikethrough|MSRP|SRP|RegularPrice", re.IGNORECASE)
_CHARGES = frozenset({"DeliveryChargeSpecification", "PaymentChargeSpecification"})
_IN_PARTS = ("billingDuration", "billingIncrement", "billingStart")
_PIECES = (None, "C62", "H87", "EA")


def offered(offers: Sequence[Entity]) -> Iterator[Statement]:
    """Several offers are a product's sizes or sellers. They give what all agree on, and the range of their prices."""
    told: dict[str, dict[str, Statement]] = {}
    for statement in (statement for offer in offers for statement in _of_offer(offer, None)):
        told.setdefault(statement.name, {}).setdefault(statement.value, statement)
    prices = [price for name in _RANGE for price in told.pop(name, {}).values()]
    # Where no price includes tax, the one without it is all that anybody is asked to pay.
    prices = prices or list(told.pop("netPrice", {}).values())
    prices = sorted((price for price in prices if price.unit == prices[0].unit), key=_figure)
    if prices and _figure(prices[0]) == _figure(prices[-1]):
        yield prices[0]._replace(name="price", relation="price")
    elif prices:
        yield prices[0]._replace(name="lowPrice", relation="price")
        yield prices[-1]._replace(name="highPrice", relation="highPrice")
    for name, values in told.items():
        if len(values) == 1:
            yield from values.values()
        elif name == "availability" and "InStock" in values:
            yield values["InStock"]


def _of_offer(offer: Entity, currency: str | None, kind: str | None = "price") -> Iterator[Statement]:
    """For an offer or a price specification. `currency` and `kind` are those of the offer around it."""
    inner = [held for held in offer.values("priceSpecification") + offer.values("offers") if isinstance(held, Entity)]
    named = (entity.text("priceCurrency") for entity in (offer, *([] if currency else inner)))
    currency, kind = next(filter(None, named), currency), _kind_of_price(offer) if kind == "price" else kind
    prices = [price for price in own_statements(offer, *_RANGE, unit=currency) if AMOUNT.fullmatch(price.value)]
    if kind:
        yield from prices if kind == "price" else (price._replace(name=kind, relation=kind) for price in prices)
    yield from own_statements(offer, *_OF_THE_OFFER)
    for held in inner:
        for statement in _of_offer(held, currency, kind):
            restates = statement.name in (*_RANGE, "netPrice") and "Offer" not in held.types
            yield from () if prices and restates else [statement]


def _kind_of_price(offer: Entity) -> str | None:
    """`price` is what anybody pays for one now. None for an amount that is no price of the thing at all."""
    price_type, component = offer.text("priceType") or "", offer.text("priceComponentType") or ""
    if _FORMER.search(price_type):
        return "listPrice"
    if "Installment" in component or any(map(offer.values, _IN_PARTS)):
        return "installment" if "Subscription" not in component else None
    if component or _CHARGES.intersection(offer.types) or offer.values("eligibleTransactionVolume"):
        return None
    if re.search("Invoice|MinimumAdvertised", price_type) or _exceeds_one(offer.values("eligibleQuantity")):
        return None
    if offer.values("validForMemberTier") or offer.values("eligibleCustomerType"):
        return "memberPrice"
    if not all(map(_is_one_piece, offer.values("referenceQuantity"))):
        return "unitPrice"
    return "netPrice" if (offer.text("valueAddedTaxIncluded") or "").lower().endswith("false") else "price"


def _exceeds_one(quantities: Sequence[str | Entity]) -> bool:
    least = (held if isinstance(held, str) else held.text("minValue") or held.text("value") for held in quantities)
    return any(max(figures(figure), default=0) > 1 for figure in least if figure)


def _is_one_piece(quantity: str | Entity) -> bool:
    if isinstance(quantity, str):
        return quantity == "1"
    return (
        quantity.text("value") in (None, "1") and quantity.text("unitCode") in _PIECES and not quantity.text("unitText")
    )


def _figure(price: Statement) -> float:
    return float(price.value) if MACHINE_NUMBER.fullmatch(price.value) else max(figures(price.value), default=0)
