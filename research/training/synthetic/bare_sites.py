"""Made-up sites with values that have no label. They supply the kinds that the labelled sites have too few of."""

from collections.abc import Callable
from datetime import date, timedelta
from random import Random

from openceres.evaluation.datasets.gold import score_key
from openceres.extract.bare.features import KINDS
from openceres.extract.method import SamplePage
from openceres.page.document import parse_page
from research.datasets.bare import BareGold
from research.training.synthetic import fact_blocks, furniture
from research.training.synthetic.writer import OTHER_TOPIC, Block, Draft, Writer, link, listed

# The kinds that one sort of page has.
_GENRES = (
    "price price availability brand sku ratingValue ratingCount description other",
    "price price availability description",
    "address telephone ratingValue ratingCount description other",
    "address price description other other",
    "author date other description",
    "other other other description date",
)
_CLASSES = {
    "price": ("price", "product-price", "amount", "cost"),
    "availability": ("stock", "availability", "supply"),
    "brand": ("brand", "vendor"),
    "sku": ("sku", "product-code"),
    "ratingValue": ("rating", "score"),
    "ratingCount": ("review-count", "votes"),
    "address": ("address", "location"),
    "telephone": ("phone", "tel"),
    "author": ("author", "byline"),
    "date": ("date", "published"),
    "description": ("description", "summary", "text", "content"),
    "other": ("status", "badge", "subtitle", "meta", "kind"),
}
_FURNITURE = (furniture.menu, furniture.notice, furniture.form, furniture.headlines, furniture.tabs)

Draw = Callable[[Random], str]


def made_up_bare_site(seed: int) -> tuple[list[SamplePage], dict[str, BareGold]]:
    """A draft's facts go by their kinds here, or by their labels."""
    rng = Random(seed)
    writer = Writer(rng)
    blocks, site_name = _template(writer), writer.words(1, 2)
    sample, gold = [], {}
    for number in range(rng.choice((1, 2, 3, 5, 5, 8, 12))):
        draft = Draft(rng, writer.words(2, 4))
        html = f"<title>{draft.subject} | {site_name}</title><body>" + "".join(block(draft) for block in blocks)
        sample.append(SamplePage(parse_page(html.encode(), f"{number}.html")))
        values = {kind: draft.facts.pop(kind, []) for kind in KINDS}
        labelled = {score_key(value) for own in draft.facts.values() for value in own}
        gold[f"{number}.html"] = BareGold(values, labelled)
    return sample, gold


def _template(writer: Writer) -> list[Block]:
    rng = writer.rng
    kinds = [kind for kind in rng.choice(_GENRES).split() if rng.random() < 0.7]
    kinds = [kind for n, kind in enumerate(kinds) if kind == "other" or kind not in kinds[:n]]
    draws = [(kind, _draw(writer, kind)) for kind in kinds]
    own = [_price(writer, draw) if kind == "price" else _value(writer, kind, draw) for kind, draw in draws]
    own += [fact_blocks.pairs(writer)] * (rng.random() < 0.7) + [rng.choice(_FURNITURE)(writer)] * (rng.random() < 0.3)
    own += [_chips(writer)] * (rng.random() < 0.3) + [_tags(writer)] * (rng.random() < 0.3)
    own.sort(key=lambda _: rng.random())
    own.insert(rng.choice((0, 0, 0, 1)), lambda draft: f"<h1>{draft.subject}</h1>")
    content = [_boxed(writer, own)] if rng.random() < 0.6 else own
    content.insert(rng.choice((0, 0, 1)), _picture(writer))
    content = [_trail(writer)] * (rng.random() < 0.6) + content
    short = [(kind, draw) for kind, draw in draws if kind != "description"]
    short += [("price", _draw(writer, "price"))] * ("price" not in kinds and rng.random() < 0.4)
    after = [_others(writer, short) for _ in range(rng.randint(0, 2))]
    after += [furniture.article(writer)] * (rng.random() < 0.3 and "description" in kinds)
    after += [rng.choice(_FURNITURE)(writer) for _ in range(rng.randint(0, 2))]
    header = [rng.choice(_FURNITURE)(writer) for _ in range(rng.randint(1, 3))] + [_publisher(writer)]
    footer = [rng.choice(_FURNITURE)(writer) for _ in range(rng.randint(0, 3))] + [_publisher(writer)]
    return [_boxed(writer, header, "header"), _boxed(writer, content + after), _boxed(writer, footer, "footer")]


def _draw(writer: Writer, kind: str) -> Draw:
    rng, words = writer.rng, writer.words
    money = rng.choice(("${0}.{1}", "£{0}.{1}", "{0},{1} €", "{0} kr", "€ {0},{1}"))
    day = rng.choice(("%Y-%m-%d", "%d %B %Y", "%B %d, %Y", "%d.%m.%Y", "Posted on %d %B %Y"))
    scale, states, noun = rng.choice(("", "/5", " out of 5")), [words(1, 2) for _ in range(3)], words(1, 2).lower()
    sold_out, credit = rng.choice((0, 0.1, 0.3)), rng.choice(("", "by "))
    others: tuple[Draw, ...] = (
        lambda r: r.choice(states),
        lambda r: r.choice(states),
        lambda r: words(2, 5, r),
        lambda r: f"{r.randint(2, 900)} {noun}",
    )
    draws: dict[str, Draw] = {
        "price": lambda r: money.format(r.randint(5, 400), r.choice(("00", "50", "95", "99"))),
        "availability": lambda r: "Sold out" if r.random() < sold_out else "In stock",
        "brand": lambda r: r.choice(states),
        "sku": lambda r: f"SKU {r.randint(10_000, 99_999)}",
        "ratingValue": lambda r: f"{r.randint(20, 49) / 10}{scale}",
        "ratingCount": lambda r: f"{r.randint(2, 900)} reviews",
        "address": lambda r: f"{r.randint(1, 200)} {words(1, 2, r)}, {words(1, 1, r)}, {r.randint(10_000, 99_999)}",
        "telephone": lambda r: f"+{r.randint(30, 49)} {r.randint(20, 99)} {r.randint(1000, 9999)} {r.randint(10, 99)}",
        "author": lambda r: credit + words(2, 2, r),
        "date": lambda r: (date(2020, 1, 1) + timedelta(r.randint(0, 1500))).strftime(day),
        "description": lambda r: "</p><p>".join(writer.prose(r.randint(1, 3), r) for _ in range(r.randint(1, 3))),
        "other": rng.choice(others),
    }
    return draws[kind]


def _wrapper(writer: Writer, kind: str) -> str:
    css = writer.css(*_CLASSES[kind])
    inner = link("{}") if kind in ("brand", "author") and writer.rng.random() < 0.6 else "{}"
    if kind == "other" and writer.rng.random() < 0.25:
        return f"<h2><span{css}>{{}}</span></h2>"
    if kind == "description":
        return writer.rng.choice((f"<div{css}><p>{{}}</p></div>", f"<div{css}><p>{{}}</p></div>", "<p>{}</p>"))
    return writer.rng.choice(
        (f"<p{css}>{inner}</p>", f"<div{css}>{inner}</div>", f"<div><span{css}>{inner}</span></div>")
    )


def _value(writer: Writer, kind: str, draw: Draw) -> Block:
    wrapper, presence = _wrapper(writer, kind), writer.rng.choice((1, 1, 1, 0.7))

    def block(draft: Draft) -> str:
        if draft.rng.random() > presence:
            return ""
        text = draw(draft.rng)
        draft.state(kind, [text.replace("</p><p>", " ").removeprefix("by ").removeprefix("SKU ")])
        return wrapper.format(text)

    return block


def _price(writer: Writer, draw: Draw) -> Block:
    """Now and then with a former price and a saving."""
    rng = writer.rng
    wrapper, sales = _wrapper(writer, "price"), rng.choice((0, 0.3, 0.6))
    former = rng.choice(("<del>{}</del>", "<s>{}</s>", '<span class="old-price">{}</span>'))
    sale = rng.choice(("{0} <ins>{1}</ins>", "<span>{1}</span> {0}", "{0} {1}"))
    saving = rng.choice(("", f"<div{writer.css('saving')}>{writer.words(1, 2)} {{}}</div>"))

    def block(draft: Draft) -> str:
        drawn = (draw(draft.rng) for _ in range(3))
        least, low, high = sorted(drawn, key=lambda text: (len(text), text))
        draft.state("price", [low])
        if draft.rng.random() >= sales or len({least, low, high}) < 3:
            return wrapper.format(low)
        draft.state("listPrice", [high])
        return wrapper.format(sale.format(former.format(high), low)) + saving.format(least)

    return block


def _chips(writer: Writer) -> Block:
    """Several values side by side in like elements."""
    draws = [_draw(writer, "other") for _ in range(writer.rng.randint(2, 4))]
    outer, inner = writer.rng.choice((("ul", "li"), ("div", "span"), ("div", "div")))
    css = writer.css("meta", "facts")

    def block(draft: Draft) -> str:
        draft.state("other", own := [draw(draft.rng) for draw in draws])
        return f"<{outer}{css}>{' '.join(f'<{inner}>{text}</{inner}>' for text in own)}</{outer}>"

    return block


def _tags(writer: Writer) -> Block:
    words, css = [writer.words(1, 2) for _ in range(12)], writer.css("tags", "chips")
    separator = writer.rng.choice((" ", ", ", None))

    def block(draft: Draft) -> str:
        draft.state("category", own := draft.rng.sample(words, draft.rng.randint(1, 4)))
        links = [link(word, "/tag/x") for word in own]
        return f"<div{css}>{separator.join(links) if separator else listed(links)}</div>"

    return block


def _picture(writer: Writer) -> Block:
    css, shown = writer.css("gallery", "photo"), writer.rng.random() < 0.7
    size, is_named = writer.rng.choice(("", "", ' width="400"')), writer.rng.random() < 0.6

    def block(draft: Draft) -> str:
        address = f"/media/{draft.rng.getrandbits(40):x}.jpg"
        draft.state("image", [address] * shown)
        return f'<div{css}><img src="{address}" alt="{draft.subject * is_named}"{size}></div>' * shown

    return block


def _trail(writer: Writer) -> Block:
    rng, sections = writer.rng, [writer.words(1, 2) for _ in range(6)]
    css, separator = writer.css("breadcrumb", "trail"), rng.choice((" › ", " / ", " > ", None))
    depth, ends_in_subject = rng.randint(1, 3), rng.random() < 0.6

    def block(draft: Draft) -> str:
        draft.state("category", own := draft.rng.sample(sections, depth))
        steps = [link("Home", "/"), *map(link, own), *[draft.subject] * ends_in_subject]
        return f"<div{css}>{separator.join(steps) if separator else listed(steps)}</div>"

    return block


def _others(writer: Writer, draws: list[tuple[str, Draw]]) -> Block:
    """Cards or comments with values of the same kinds as the topic's."""
    rng = writer.rng
    fields = [(_wrapper(writer, kind), draw) for kind, draw in draws if rng.random() < 0.5]
    head = rng.choice(('<img src="/media/{1:x}.jpg" alt="">{0}', "{0}"))
    head = rng.choice((link(head, OTHER_TOPIC), link(head, OTHER_TOPIC), "<h4>{0}</h4>"))
    title, css = writer.heading(0.5).format(writer.furniture_label()), writer.css("related", "comments", "box")
    card, most = f"<div{writer.css('item', 'card')}>{head}{{2}}</div>", rng.choice((1, 2, 4, 8))

    def block(draft: Draft) -> str:
        r = draft.rng
        cards = (
            card.format(writer.words(2, 4, r), r.getrandbits(40), "".join(w.format(draw(r)) for w, draw in fields))
            for _ in range(r.randint(most // 2, most))
        )
        return f"<div{css}>{title}{''.join(cards)}</div>"

    return block


def _publisher(writer: Writer) -> Block:
    """The site's own address, telephone, logo, menu or delivery offer."""
    kinds = writer.rng.sample(("address", "telephone", "price", "date"), writer.rng.randint(0, 2))
    html = "".join(_wrapper(writer, kind).format(_draw(writer, kind)(writer.rng)) for kind in kinds)
    html += link('<img src="/static/mark.png" alt="">', "/") * (writer.rng.random() < 0.5)
    menu = writer.rng.choice((" ", " | ", " / ")).join(
        [link("Home", "/"), *(link(writer.words(1, 1)) for _ in range(3))]
    )
    html += f"<div>{menu}</div>" * (writer.rng.random() < 0.5)
    return lambda _: html


def _boxed(writer: Writer, blocks: list[Block], *names: str) -> Block:
    css = writer.css(*names)
    return lambda draft: f"<div{css}>{''.join(block(draft) for block in blocks)}</div>"
