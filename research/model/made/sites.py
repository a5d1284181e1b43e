"""Puts made-up sites together."""

from collections import Counter
from collections.abc import Callable, Sequence
from random import Random

from research.model.made import bare, facts, furniture, prices, rows
from research.model.made.sheet import Block, Sheet, read_sheets
from research.model.made.style import Style, link
from research.model.made.topics import Material, Topic
from research.model.truth import KnownPage

_ABOVE = (furniture.menu, furniture.menu, furniture.menu, furniture.promises, furniture.form)
_AMID = (
    furniture.form,
    furniture.form,
    furniture.sharing,
    furniture.pointers,
    furniture.promises,
    furniture.menu,
    furniture.steps,
)
_BELOW = (
    furniture.directory,
    furniture.directory,
    furniture.menu,
    furniture.promises,
    furniture.publisher,
    furniture.timing,
)
_SHORT = 60


def made_up_site(materials: Sequence[Material], rng: Random) -> list[KnownPage]:
    topics = _topics(materials, rng)
    style = Style(rng, topics, materials)
    counts = Counter(label for topic in topics for label in topic.facts)
    usual = [label for label, count in counts.items() if count > 1 or style.maybe(0.3)]
    labels = sorted(rng.sample(usual, min(len(usual), style.pick(2, 2, 3, 3, 4, 4, 6, 8, 12))), key=usual.index)
    short = [
        own
        for own in labels
        if all(len(one.facts.get(own, [""])[0]) < _SHORT and len(one.facts.get(own, ())) < 2 for one in topics)
    ]
    is_shop, logo = style.maybe(0.5), style.phrase("menu")
    cards = rows.cards(style, short, is_shop)
    detail = _detail(style, labels, short, logo, cards, is_shop)
    listing = _listing(style, cards if style.maybe(0.55) else rows.cards(style, short, is_shop, True))
    header = style.boxed([lambda _: link(logo, "/"), *_some(style, _ABOVE, 0, 2)], "header", "top", tags="header div")
    footer = style.boxed(_some(style, _BELOW, 0, 3), "footer", "bottom", tags="footer div")
    title = style.pick("{0} | {1}", "{0} | {1}", "{0} - {1}", "{1}: {0}", "{0}", "{1}")
    listed, has_address = style.pick(0, 0, 0, 0, 0, 0, 0.3, 0.3, 1, 1), style.maybe(0.5)
    sheets = []
    for topic in rng.sample(topics, min(len(topics), style.pick(1, 2, 3, 5, 6, 6, 8, 8))):
        others = [own for own in rng.sample(topics, len(topics)) if own is not topic]
        is_listing = style.maybe(listed)
        sheet = Sheet(
            rng, topic._replace(name=style.phrase(style.pick("listing", "menu"))) if is_listing else topic, others
        )
        body = header(sheet) + (listing if is_listing else detail)(sheet) + footer(sheet)
        sheet.html = f"<title>{title.format(sheet.topic.name, logo)}</title><body>{body}"
        sheet.address = f"https://site.example{'/all' if is_listing else style.address(topic)}" * has_address
        sheets.append(sheet)
    return list(read_sheets(sheets))


def _topics(materials: Sequence[Material], rng: Random) -> list[Topic]:
    """One site's names and bare values, with its facts and another's. Some sites have names of a word or two."""
    own, other = rng.choices([one.topics for one in materials if len({topic.name for topic in one.topics}) > 5], k=2)
    words, style = rng.choice((1, 2, 3, 99, 99, 99)), Style(rng, own, materials)
    if style.maybe(0.3):
        # A label whose value never varies still states a fact.
        fixed = dict(list(other[0].facts.items())[-1:])
        other = [one._replace(facts=one.facts | fixed) for one in other]
    if style.maybe(0.3):
        label, features = style.phrase("feature_heading"), style.phrases("feature", 5, 9)
        other = [
            one._replace(facts={label: [text for text in features if rng.random() < 0.6] or features[:1]} | one.facts)
            for one in other
        ]
    return [
        topic._replace(
            name=" ".join(topic.name.split()[-words:]), facts=topic.facts | more.facts, bare=more.bare | topic.bare
        )
        for topic, more in zip(own, other, strict=False)
    ]


def _detail(
    style: Style, labels: Sequence[str], short: Sequence[str], logo: str, cards: rows.Cards, is_shop: bool
) -> Block:
    kinds = sorted({kind for topic in style.topics for kind in topic.bare} & set(bare.CLASSES))
    chance = style.pick(0, 0.3, 0.6, 0.9)
    top = [bare.value(style, kind) for kind in kinds if kind != "description" and style.maybe(chance)]
    top += [make(style) for make in (bare.rating, bare.dates, bare.line) if style.maybe(chance / 3)]
    top += [prices.buy_box(style)] * is_shop + _some(style, _AMID[:3], 0, 1)
    style.rng.shuffle(top)
    top.insert(style.pick(0, 0, 0, 0, 0, 1), bare.subject(style, logo))
    top += [bare.value(style, "description")] * ("description" in kinds and style.maybe(0.6))
    if style.maybe(0.5):
        top.insert(style.pick(0, 0, 1), bare.picture(style))
    stated = _stated(style, labels, short)
    others = [
        *_some(
            style,
            (rows.records, rows.records, rows.entries, rows.entries, facts.figures, facts.figures, facts.address),
            0,
            1,
        ),
        *_some(style, _AMID, 0, 2),
    ]
    others += [rows.suggestions(style, cards)] * style.maybe(0.6)
    # Facts tend to come first, but not always.
    ranks = [style.rng.random() + 0.5 * (n >= len(stated)) for n in range(len(stated + others))]
    is_flat = style.maybe(0.4)
    rest = [
        own if is_flat else style.boxed([own])
        for _, own in sorted(zip(ranks, stated + others, strict=True), key=lambda pair: pair[0])
    ]
    main = [*(top if style.maybe(0.5) else [style.boxed(top, "summary", "product", "info")]), *rest]
    if style.maybe(0.35):
        main.insert(0, bare.trail(style))
    elif style.maybe(0.2):
        main.insert(0, furniture.menu(style))
    return style.boxed(main, "main", "content", "page", tags="main div div article")


def _stated(style: Style, labels: Sequence[str], short: Sequence[str]) -> list[Block]:
    headed = [label for label in labels if style.maybe(0.05 if label in short else 0.7)]
    if style.maybe(0.1):
        headed = list(labels[-3:])
    rest = [label for label in labels if label not in headed]
    cut = style.rng.randint(0, len(rest)) if rest and style.maybe(0.5) else len(rest)
    blocks = [facts.pairs(style, rest[:cut]), facts.headed(style, headed)]
    in_row = [label for label in rest[cut:] if label in short]
    if len(short) > 1 and style.maybe(0.06):
        return [facts.header_row(style, short, False)]
    is_row = len(in_row) > 1 and style.maybe(0.3)
    blocks.append(facts.header_row(style, in_row, False) if is_row else facts.pairs(style, rest[cut:]))
    return blocks + [facts.header_row(style, short, True)] * style.maybe(0.2)


def _listing(style: Style, cards: rows.Cards) -> Block:
    heading, fewest = style.pick("<h1>{}</h1>", "<h1>{}</h1>", "<h2>{}</h2>", ""), style.pick(3, 5, 8)
    blocks: list[Block] = [lambda sheet: heading.format(sheet.topic.name)]
    blocks += _some(style, (rows.filters, rows.filters, furniture.pager, furniture.form, furniture.pointers), 0, 2)
    blocks.append(lambda sheet: cards(sheet, sheet.others[: sheet.rng.randint(fewest, 11)], True))
    return style.boxed(
        [*blocks, *_some(style, (furniture.pager,), 0, 1)], "main", "content", "catalog", tags="main div"
    )


def _some(style: Style, makers: Sequence[Callable[[Style], Block]], fewest: int, most: int) -> list[Block]:
    return [make(style) for make in style.rng.sample(makers, style.rng.randint(fewest, most))]
