"""A shop's prices and stock, among the amounts that are not the price."""

from collections.abc import Callable
from random import Random

from openceres.extract.model.roles import Role
from research.model.made.sheet import Block, Sheet
from research.model.made.style import Style

# Marks some HTML as a value of a kind, or leaves it as it is on a card that is boilerplate.
Marker = Callable[[str, str], str]

_CURRENCIES = (
    "${}.{}",
    "${}.{}",
    "£{}.{}",
    "£{}.{}",
    "€{}.{}",
    "{},{} €",
    "{},{} €",
    "R$ {},{}",
    "{},{} zł",
    "CHF {}.{}",
    "{},{} TL",
    "{}.{} ر.س",
    "{},{} lei",
)
_WHOLE_CURRENCIES = (
    "{}0円",
    "¥{}0",
    "{}0 ₽",
    "{} kr",
    "₹{}",
    "${}",
    "<span>{}80</span>円(税込)",
    "<b>{}</b><i>元</i>",
    "{},000원",
    "{} Kč",
    "{}00 Ft",
)
_SHARES = {"netPrice": 0.83, "memberPrice": 0.9, "installment": 0.08, "unitPrice": 2.5, "saving": 0.2, "delivery": 0.05}


def money(style: Style) -> Callable[[float], str]:
    pattern = style.pick(*_CURRENCIES, *_CURRENCIES, *_WHOLE_CURRENCIES)
    if style.maybe(0.25):
        pattern = f"<b>{pattern[0]}</b>{pattern[1:]}" if pattern[0] in "$£€" and style.maybe(0.6) else pattern
        parted = style.pick(
            "<span>{}</span><sup>{}</sup>",
            "<span>{}</span><span class=cents>{}</span>",
            "<b>{}.{}</b>",
            "<b>{}</b><b>{}</b>",
        )
        pattern = (
            pattern.replace("{}.{}", parted).replace("{},{}", parted.replace(".", ",")).replace("{}0", "<b>{}0</b>")
        )
    return lambda amount: pattern.format(int(amount) + 1, f"{round(100 * amount) % 100:02}")


def amounts(style: Style, is_full: bool) -> Callable[[Random, Marker], str]:
    """The price, with a former one during a sale and with others that words qualify."""
    shown, sale = money(style), style.pick(0, 0.3, 0.5, 0.5, 1)
    price = style.element("span span div p strong h4", "price", "price", "product-price", "amount", "price-now", "cost")
    former = style.pick(
        "<del>{}</del>",
        "<s>{}</s>",
        f'<span class="{style.pick("was", "old-price", "price-compare", "rrp")}">{{}}</span>',
    )
    if "<span" in former and style.maybe(0.5):
        price, former = (
            f'<p class="{style.pick("now", "price", "sale", "current")}">{{}}</p>',
            former.replace("span", "p"),
        )
    if style.maybe(0.15):
        price, former = (
            f'<span class="{style.pick("sr-only", "vh")}">{style.phrase(use)}</span> {own}'
            for use, own in (("price", price), ("listPrice", former))
        )
    wording = style.phrase("offer") if style.maybe(0.1) else "{}"
    extras = style.rng.sample(sorted(_SHARES), style.pick(0, 1, 1, 1, 2) if is_full else style.pick(0, 0, 0, 1))
    if "netPrice" in extras or style.maybe(0.15):
        price += f" <small>{style.phrase('gross')}</small>"
    amount, note = style.pick(price.partition("{}")[0].rpartition("<")[2], "span>"), style.pick("small", "span")
    wordings = {}
    for use in extras:
        before, _, after = style.phrase(use).partition("{}")
        parted = f"<{note}>{before}</{note}> <{amount}{{}}</{amount.split()[0].rstrip('>')}> <{note}>{after}</{note}>"
        wordings[use] = style.pick(parted, parted, f"{before}{{}}{after}"), style.pick(0.5, 1, 1)
    order = style.rng.sample(["price", *extras], 1 + len(extras))
    lines = {use: style.element("div p", use, "offer", "price-line") for use in order}
    is_former_first = style.maybe(0.6)

    def write(rng: Random, mark: Marker) -> str:
        now, html = rng.randint(3, 900) + rng.choice((0, 0, 0.5, 0.99, 0.95)), ""
        for use in order:
            if use == "price":
                both = [price.format(mark(wording.format(shown(now)), "price"))]
                both += [former.format(mark(shown(now * 1.3), "listPrice"))] * (rng.random() < sale)
                html += lines[use].format(" ".join(both[::-1] if is_former_first else both))
            elif rng.random() < wordings[use][1]:
                text = wordings[use][0].format(shown(now * _SHARES[use]))
                html += lines[use].format(
                    text if use == "delivery" else mark(text, "other" if use == "saving" else use)
                )
        return html

    return write


def labelled_prices(style: Style) -> Block:
    shown, labels = money(style), [style.phrase("listPrice"), style.phrase("price")]
    line = style.element("div p", "price").format(style.pick("<span>{}:</span> <b>{}</b>", "{}: <span>{}</span>"))

    def block(sheet: Sheet) -> str:
        now = sheet.rng.randint(3, 900) + 0.99
        own = list(zip(map(sheet.label, labels), (now * 1.3, now), strict=True))[sheet.rng.random() < 0.5 :]
        return "".join(line.format(html, sheet.value(shown(amount), number)) for (html, number), amount in own)

    return block


def buy_box(style: Style) -> Block:
    write, labelled = amounts(style, True), labelled_prices(style) if style.maybe(0.15) else None
    stock = style.element("p span div", "stock", "availability", "status") if style.maybe(0.7) else ""
    in_stock, sold_out = style.phrases("in_stock", 1, 2), style.phrase("sold_out")
    frame, button = (
        style.element("div", "price-box", "buy", "purchase"),
        f"<button>{style.phrase('buy')}</button>" * style.maybe(0.8),
    )
    hides_price, is_silent = style.maybe(0.4), style.maybe(0.2)

    def block(sheet: Sheet) -> str:
        html = labelled(sheet) if labelled else write(sheet.rng, lambda text, kind: sheet.marked(text, Role.BARE, kind))
        if sheet.is_sold_out:
            return frame.format(
                html * (not hides_price) + (stock or "<p>{}</p>").format(sheet.bare(sold_out, "availability"))
            )
        return frame.format(
            html + stock.format(sheet.bare(sheet.rng.choice(in_stock), "availability")) * (not is_silent) + button
        )

    return block
