"""Finds the variants that a page holds for its own order form: as JSON, or as the choices of a menu."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from lxml.etree import _Element

from openceres.extract.declared.agreement import figures, stock_term
from openceres.extract.declared.embedded import objects_named, text_in
from openceres.extract.declared.statement import MACHINE_NUMBER, Statement, stated
from openceres.extract.declared.topic import likeness
from openceres.page.appearance import whole_text
from openceres.page.document import Page
from openceres.page.fields import HEADING_TAGS
from openceres.page.markup import json_decoder
from openceres.page.relations import PRICE_OR_FORMER, mentions_money, standard_relation, suits
from openceres.page.strings import label_text
from openceres.page.terms import IN_STOCK, OUT_OF_STOCK
from openceres.page.vocabulary import is_word

Variants = list[list[Statement]]

_LISTS = ("variants", "variations")
_LIST_KEY = re.compile(r'"varia(?:nt|tion)s"\s*:\s*\[')
_LIST_VARIABLE = re.compile(r"\s*(?:var|let|const) \w*[vV]aria(?:nt|tion)s\s*=\s*(?=\[)")
_JSON_ATTRIBUTE = re.compile(rb""" (data-[\w-]{0,30}(?:varia|product)[\w-]{0,30})=["'][\[{]""")
# For each relation, the keys that shop software has for it, the most telling first.
_KEYS = {
    "name": ("title", "name", "public_title"),
    "sku": ("sku",),
    "gtin": ("gtin", "barcode", "ean"),
    "price": ("display_price", "sale_price", "salePrice", "price"),
    "listPrice": ("display_regular_price", "compare_at_price", "compareAtPrice", "regular_price", "listPrice"),
    "availability": ("is_in_stock", "in_stock", "inStock", "available", "availableForSale"),
}
_OPTION_KEY = re.compile(r"^attribute_(?:pa_)?")
_PARTS = re.compile(r"\s[-–—|]\s|[()\[\]]")
_SURCHARGE = re.compile(r"[+−-]")


def variants_in_json(page: Page, name: str, prices: Collection[float]) -> Iterator[Variants]:
    """`prices` are those that the page gives for the product, and tell whether whole numbers are cents."""
    for holder, source in _holders(page, name):
        listed: list[Any] = next((holder[key] for key in _LISTS if isinstance(holder.get(key), list)), [])
        variants = [own for own in listed if isinstance(own, dict) and own.get("variation_is_visible") is not False]
        scale = _scale([_given(own, "price") for own in variants], prices)
        names = _menu_names(page) if variants else {}
        yield [
            [*_options(own, holder, names, source), *_shown_for(page, own), *_facts(own, scale, source)]
            for own in variants
        ]


def variants_in_menu(page: Page, name: str) -> Iterator[Variants]:
    """Of several menus, nothing tells which choices go together."""
    menus = [(menu, label) for menu in page.root.iter("select") if (label := _option_name(menu))]
    menus = [(menu, label) for menu, label in menus if _belongs_to(menu, name)]
    for menu, label in menus if len(menus) == 1 else ():
        choices = [own for own in menu.iter("option") if own.get("value") not in ("", "0", "-1")]
        yield [list(_choice(own, label)) for own in choices if not _is_prompt(own, label)]


def _holders(page: Page, name: str) -> Iterator[tuple[Mapping[str, Any], _Element]]:
    for attribute in dict.fromkeys(_JSON_ATTRIBUTE.findall(page.source)):
        for element in page.root.iterfind(f".//*[@{attribute.decode().lower()}]"):
            with suppress(ValueError, RecursionError):
                held = json_decoder().decode(element.get(attribute.decode().lower(), ""))
                if isinstance(held, dict) and likeness(_given(held, "name"), name) == 1:
                    yield held, element
                elif isinstance(held, list) and b"varia" in attribute and _belongs_to(element, name):
                    yield {"variants": held}, element
    if any(_LIST_KEY.search(script.text or "") for script, _ in page.scripts):
        yield from ((thing, script) for things, script in objects_named(page, name) for thing in things)
    for script, _ in page.scripts:
        if assignment := _LIST_VARIABLE.match(script.text or ""):
            with suppress(ValueError, RecursionError):
                yield {"variants": json_decoder().raw_decode(script.text or "", assignment.end())[0]}, script


def _menu_names(page: Page) -> dict[str, str]:
    """The order form's label for each key that it sends, such as `option1`."""
    return {menu.get("name", ""): label for menu in page.root.iter("select") if (label := _option_name(menu))}


def _shown_for(page: Page, variant: Mapping[str, Any]) -> Iterator[Statement]:
    """Where the data has no prices, the page has a box for each variant, and its script shows the chosen one's."""
    if _given(variant, "price") or not (sku := _given(variant, "sku")):
        return
    boxes = [own for own in page.root.iterfind(".//*[@id]") if own.get("id", "").endswith((f"-{sku}", f"_{sku}"))]
    for box in boxes if len(boxes) == 1 else ():
        texts = [(own, whole_text(own).strip()) for own in box.iter("*") if not len(own)]
        amounts = [(own, text) for own, text in texts if mentions_money(text) and suits("price", text)]
        # During a sale the box has the former price too, which is the higher one.
        amounts.sort(key=lambda own: min(figures(own[1]), default=0))
        for relation, (element, text) in zip(("price", "listPrice"), amounts if len(amounts) < 3 else (), strict=False):
            yield from stated(relation, text, element)
        if term := stock_term(whole_text(box)):
            yield from stated("availability", term, box)


def _belongs_to(element: _Element, name: str) -> bool:
    """The card of another product has a heading or a link of its own, which is met first on the way up."""
    for outer in element.iterancestors():
        if any(likeness(whole_text(own), name) > 0.8 for own in outer.iter(*HEADING_TAGS)):
            return True
        if outer.tag in ("li", "aside") and any(link.get("href", "#")[:1] != "#" for link in outer.iter("a")):
            return False
        if any(own.find(".//a") is not None or own.getparent().tag == "a" for own in outer.iter(*HEADING_TAGS)):  # type: ignore[union-attr]
            return False
    return False


def _given(variant: Mapping[str, Any], relation: str) -> str:
    return next(filter(None, (text_in(variant.get(key), "amount", "value") for key in _KEYS[relation])), "")


def _scale(amounts: Sequence[str], prices: Collection[float]) -> int | None:
    """None where the page confirms neither reading, since a wrong price is worse than none."""
    if not all(amount.isdigit() for amount in amounts if amount):
        return 1
    return next((scale for scale in (1, 100) for own in amounts if own and int(own[:18]) / scale in prices), None)


def _facts(variant: Mapping[str, Any], scale: int | None, source: _Element) -> Iterator[Statement]:
    for relation in _KEYS:
        value = _given(variant, relation)
        if relation == "availability":
            value = {"true": IN_STOCK, "false": OUT_OF_STOCK}.get(value, "")
        elif relation in PRICE_OR_FORMER:
            is_sound = scale and (relation == "price" or value != _given(variant, "price"))
            value = (f"{Decimal(value) / 100:.2f}" if scale == 100 and value.isdigit() else value) if is_sound else ""
        for own in stated(relation, value, source) if relation == "sku" or suits(relation, value) else ():
            yield own._replace(is_for_readers=relation in PRICE_OR_FORMER and not MACHINE_NUMBER.fullmatch(value))


def _options(
    variant: Mapping[str, Any], holder: Mapping[str, Any], menus: Mapping[str, str], source: _Element
) -> Iterator[Statement]:
    given = next(filter(None, map(variant.get, ("attributes", "selectedOptions", "options"))), None)
    names = [text_in(own, "name") for own in holder["options"]] if isinstance(holder.get("options"), list) else []
    if isinstance(given, dict):
        pairs = [(_OPTION_KEY.sub("", key), text_in(value)) for key, value in given.items()]
    elif isinstance(given, list) and all(isinstance(own, dict) for own in given):
        pairs = [(text_in(own, "name"), text_in(own, "value", "option")) for own in given]
    else:
        values = given if isinstance(given, list) else [variant.get(f"option{n}") for n in (1, 2, 3)]
        pairs = list(zip(names, map(text_in, values), strict=False))
        named = ((menus.get(key, key), text_in(value)) for key, value in variant.items())
        pairs = pairs or [(name, value) for name, value in named if names_an_option(name)]
    for name, value in pairs:
        yield from _option(name, value, source)


def _option(name: str, value: str, source: _Element) -> Iterator[Statement]:
    if name:
        yield from (own._replace(relation=None, is_for_readers=True) for own in stated(name, value, source))


def names_an_option(text: str) -> bool:
    return is_word(text, "option") or standard_relation(text) in ("color", "material")


def _option_name(menu: _Element) -> str | None:
    form = next(menu.iterancestors("form"), None)
    if form is None:
        return None
    labels = (own for own in form.iter("label") if own.get("for", "-") == menu.get("id") or menu in own)
    texts = [*(own.text or whole_text(own) for own in labels), menu.get("aria-label", ""), menu.get("name", "")]
    return next(filter(names_an_option, (label_text(_OPTION_KEY.sub("", text.strip(" *\n"))) for text in texts)), None)


def _is_prompt(choice: _Element, label: str) -> bool:
    words = re.findall(r"\w+", whole_text(choice))
    return not words or any(is_word(word, "choose") for word in words) or words == label.split()


def _choice(choice: _Element, label: str) -> Iterator[Statement]:
    """As in `M - $46.50 (sold out)`."""
    value, *remarks = (part.strip() for part in _PARTS.split(whole_text(choice)))
    told = {"sku": choice.get("data-sku", "")}
    for remark in filter(None, remarks):
        if term := stock_term(remark):
            told["availability"] = term
        elif not mentions_money(remark):
            value = f"{value} ({remark})" if f"({remark})" in whole_text(choice) else f"{value} - {remark}"
        elif not _SURCHARGE.match(remark) and suits("price", remark):
            told["price"] = remark
    yield from _option(label, value, choice)
    for name, text in told.items():
        yield from stated(name, text, choice)
