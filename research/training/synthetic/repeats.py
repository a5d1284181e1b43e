"""Made-up sites with listings and records, among the repeated things that are neither."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import NamedTuple

from openceres.page.document import parse_page
from research.datasets.repeats import KnownPage, KnownSample
from research.training.synthetic import fact_blocks, furniture
from research.training.synthetic.attributes import Attribute
from research.training.synthetic.writer import Draft, Writer, link

_WEIGHT = 0.12
_TAG = re.compile(r"<[^>]*>")
_VALUES = ("number", "number", "measure", "date", "category", "category", "code", "name", "phrase", "price")
_CHROME = (furniture.menu, furniture.menu, furniture.notice, furniture.form, furniture.headlines, furniture.tabs)
_CONTENT = (
    *(fact_blocks.pairs, fact_blocks.pairs, fact_blocks.headed, fact_blocks.pictured, fact_blocks.checklist),
    *(fact_blocks.figures, fact_blocks.infobox, furniture.bare_values, furniture.article, furniture.directory),
)


@dataclass
class Sheet(Draft):
    """A page being written, with the names of its items and the texts of its records."""

    items: list[str] = field(default_factory=list)
    records: list[str] = field(default_factory=list)


Section = Callable[[Sheet], str]


class Rows(NamedTuple):
    """`row` gives the markup of the row with this name and number, and `frame` has `{}` where the rows go."""

    frame: str
    row: Callable[[Random, str, int], str]


def made_up_sample(seed: int) -> KnownSample:
    rng = Random(seed)
    writer = Writer(rng)
    cards = _cards(writer)
    listing, detail = _listing_page(writer, cards), _detail_page(writer, cards)
    header, footer = (_boxed(writer, _some(writer, _CHROME, 0, 3), name) for name in ("header", "footer"))
    listed, site = rng.choice((0, 0, 0, 1, 1, 0.3)), writer.words(1, 2)
    pages = []
    for number in range(rng.choice((1, 1, 2, 3, 4, 6))):
        is_listing = rng.random() < listed
        sheet = Sheet(rng, _cued(writer, ("All", "Search results", "Top"), 0.3 * is_listing, writer.words(1, 3)))
        body = header(sheet) + (listing if is_listing else detail)(sheet) + footer(sheet)
        pages.append(partial(_known, f"<title>{sheet.subject} | {site}</title><body>{body}", f"{number}.html", sheet))
    return KnownSample(f"made-up {seed}", pages, _WEIGHT)


def _known(html: str, name: str, sheet: Sheet) -> KnownPage:
    page = parse_page(html.encode(), name, f"https://site.example/{'list' if sheet.items else 'topic/this'}")
    return KnownPage(page, sheet.items, None if sheet.items else sheet.records)


def _listing_page(writer: Writer, cards: Rows) -> Section:
    rng = writer.rng
    rows = _table(writer, linked=rng.random() < 0.8, named=True) if rng.random() < 0.4 else cards
    most, css = rng.choice((4, 6, 10, 20, 30)), writer.css("results", "products", "listing", "content")
    above = (f"<p>{writer.prose(1)}</p>", "<p>24 results</p>", "<select name=sort></select>")
    lead = "".join(rng.sample(above, rng.randint(0, 2)))
    paging = link(writer.words(1, 1), "?page=2") * (rng.random() < 0.5)
    side = _boxed(writer, _some(writer, (furniture.menu, furniture.tabs, furniture.form), 0, 2), "sidebar", "filters")

    def section(sheet: Sheet) -> str:
        sheet.items = [writer.words(1, 5) for _ in range(rng.randint(max(3, most // 2), most))]
        shown = rows.frame.format("".join(rows.row(rng, name, at) for at, name in enumerate(sheet.items, 1)))
        return f"<h1>{sheet.subject}</h1>{lead}{side(sheet)}<div{css}>{shown}</div>{paging}"

    return _boxed(writer, [section], "main")


def _detail_page(writer: Writer, cards: Rows) -> Section:
    rng = writer.rng
    rest: list[Section] = _some(writer, (*_CONTENT, _histogram, _selling_points, _selling_points), 0, 3)
    rest.extend(_records(writer) for _ in range(rng.choice((0, 1, 1, 2, 3))))
    rng.shuffle(rest)
    if rng.random() < 0.6:
        title = _cued(writer, ("Related", "You may also like", "Similar", "Popular"), 0.6, writer.words(1, 2))
        opening = f"<div{writer.css('related', 'similar', 'box', 'carousel')}>{writer.heading(0.6).format(title)}"
        pool, count = [writer.words(1, 5) for _ in range(rng.choice((8, 100)))], rng.randint(2, 8)

        def related(_: Sheet) -> str:
            return (
                opening + cards.frame.format("".join(cards.row(rng, n, 1) for n in rng.sample(pool, count))) + "</div>"
            )

        rest.insert(rng.choice((len(rest), len(rest), 0)), related)
    own: list[Section] = [rng.choice((fact_blocks.pairs, fact_blocks.pairs, furniture.bare_values))(writer)]
    own += _some(writer, _CONTENT, 0, 1)
    return _boxed(writer, [lambda sheet: f"<h1>{sheet.subject}</h1>", *own, *rest], "main")


def _records(writer: Writer) -> Section:
    rng = writer.rng
    table = partial(_table, linked=rng.random() < 0.3, named=rng.random() < 0.5)
    kinds: list[tuple[Callable[[Writer], Rows], tuple[str, ...], str]] = [
        *[(table, ("Statistics", "Results", "Versions"), "stats")] * 4,
        (_reviews, ("Reviews", "Comments"), rng.choice(("reviews", "comments"))),
        (_reviews, ("Reviews", "Comments"), "reviews"),
        (_people, ("Cast", "Crew", "Credits"), rng.choice(("cast", "carousel"))),
        (lambda writer: _without_header(table(writer)), ("Statistics", "Results", "Offers"), "stats"),
        (_events, ("History", "Career", "Offers", "Episodes"), "history"),
        (_events, ("History", "Versions", "Awards"), "timeline"),
        (_changes, ("Activity", "History"), "history"),
    ]
    make, titles, name = rng.choice(kinds)
    rows, most = make(writer), rng.choice((3, 5, 10, 20))
    title = writer.heading(0.7).format(_cued(writer, titles, 0.55, writer.words(1, 2))) * (rng.random() < 0.85)
    opening, presence = f"<div{writer.css(name, 'section')}>{title}", rng.choice((1, 1, 0.5))

    def section(sheet: Sheet) -> str:
        if rng.random() > presence:
            return ""
        shown = [rows.row(rng, writer.words(1, 3), at + 1) for at in range(rng.randint(2, most))]
        sheet.records += [_TAG.sub(" ", row) for row in shown]
        return opening + rows.frame.format("".join(shown)) + "</div>"

    return section


def _table(writer: Writer, linked: bool, named: bool) -> Rows:
    rng = writer.rng
    columns = [Attribute(writer, rng.choice(_VALUES)) for _ in range(rng.choice((1, 2, 2, 3, 4, 6)) + (not named))]
    place = rng.choice((0, 0, 0, 1)) if named else None
    counter = rng.choice(("", "", "{}", link("{0}", "/topic/{0}") if named and not linked else "{}"))
    headers = [column.label for column in columns]
    if place is not None:
        headers.insert(place, _cued(writer, ("Name", "Title"), 0.5, "") or writer.label())
    head = "".join(f"<th>{header}</th>" for header in [writer.label()] * bool(counter) + headers)

    def row(rng: Random, name: str, number: int) -> str:
        cells = [column.shown(rng) for column in columns]
        if place is not None:
            cells.insert(place, link(name, _address(rng, name)) if linked else name)
        return (
            "<tr>" + "".join(f"<td>{cell}</td>" for cell in [counter.format(number)] * bool(counter) + cells) + "</tr>"
        )

    return Rows(f"<table{writer.css('table', 'data')}><thead><tr>{head}</tr></thead><tbody>{{}}</tbody></table>", row)


def _without_header(rows: Rows) -> Rows:
    return rows._replace(frame="<table>{}</table>")


def _histogram(writer: Writer) -> Section:
    title, word = writer.heading(0.5).format(_cued(writer, ("Reviews",), 0.5, writer.words(1, 2))), writer.words(1, 1)
    rows = _listed(writer, lambda rng, _, at: f"<span>{at} {word}</span> <span>{rng.randint(0, 99)}%</span>", "rating")
    return lambda sheet: title + rows.frame.format("".join(rows.row(sheet.rng, "", at) for at in range(5, 0, -1)))


def _selling_points(writer: Writer) -> Section:
    picture, tag = "<img src=x>" * (writer.rng.random() < 0.6), writer.rng.choice(("h3", "b", "div"))
    rows = _listed(writer, lambda _, name, at: f"{picture}<{tag}>{name}</{tag}><p>{writer.prose(1)}</p>", "feature")
    count = writer.rng.randint(2, 6)
    return lambda sheet: rows.frame.format("".join(rows.row(sheet.rng, writer.words(2, 4), at) for at in range(count)))


def _cards(writer: Writer) -> Rows:
    rng = writer.rng
    tag, css = rng.choice(("h2", "h3", "h3", "h4", "div", "span")), writer.css("title", "name")
    title = f"<{tag}{css}>{rng.choice((link('{0}', '{1}'), link('{0}', '{1}'), '{0}'))}</{tag}>"
    picture = rng.choice(("", link('<img src="x.jpg" alt="{0}">', "{1}"), link('<img src="x.jpg">', "{1}")))
    button = rng.choice(("", f"<button>{writer.words(1, 2)}</button>", link(writer.words(1, 2), "{1}")))
    values = _values(
        writer, ("price",) * (rng.random() < 0.6) + tuple(rng.sample((*_VALUES, "prose"), rng.randint(0, 3)))
    )
    before = _values(writer, ("category",) * (rng.random() < 0.3))

    def inner(rng: Random, name: str, _: int) -> str:
        own = name, _address(rng, name)
        return picture.format(*own) + before(rng) + title.format(*own) + values(rng) + button.format(*own)

    return _listed(writer, inner, "card", "item", "product")


def _reviews(writer: Writer) -> Rows:
    rng = writer.rng
    author = rng.choice(
        ("<b>{}</b>", link("{}", "/user/{}"), f"<span{writer.css('author')}>{{}}</span>", "<h4>{}</h4>")
    )
    values = _values(writer, ("date", *rng.sample(("number", "phrase", "category"), rng.randint(0, 2))))
    avatar, control = "<img src=x>" * (rng.random() < 0.4), f"<div>{writer.control('#')}</div>" * (rng.random() < 0.5)

    def inner(rng: Random, name: str, _: int) -> str:
        text = "".join(f"<p>{writer.prose(rng.randint(1, 3))}</p>" for _ in range(rng.choice((1, 1, 3))))
        return f"{avatar}<div>{author.replace('{}', name)}</div>{values(rng)}<div>{text}</div>{control}"

    return _listed(writer, inner, "review", "comment")


def _people(writer: Writer) -> Rows:
    picture, role = writer.rng.random() < 0.7, _values(writer, ("name", "measure")[: writer.rng.choice((1, 1, 2))])

    def inner(rng: Random, name: str, _: int) -> str:
        address = f"/people/of/{rng.randint(1, 999)}"
        return link(f'<img src=x alt="{name}">', address) * picture + f"<p>{link(name, address)}</p>{role(rng)}"

    return _listed(writer, inner, "card", "person", "item")


def _events(writer: Writer) -> Rows:
    rng = writer.rng
    first = _values(writer, (rng.choice(("date", "date", "price", "number")),))
    rest = _values(writer, rng.sample(_VALUES, rng.randint(0, 2)))
    name = rng.choice(("<span>{}</span>", "<div>{}</div>", link("{}", "/of/a/{}")))
    pattern = rng.choice(("{0} {1} {2}", "{1} {0} {2}"))
    return _listed(writer, lambda rng, text, _: pattern.format(first(rng), name.replace("{}", text), rest(rng)), "row")


def _changes(writer: Writer) -> Rows:
    markup, word = fact_blocks.pair_markup(writer), writer.words(1, 1)
    fields = [Attribute(writer, "category") for _ in range(3)]

    def inner(rng: Random, name: str, number: int) -> str:
        changed = rng.sample(fields, rng.randint(1, 2))
        rows = [(own.label, f"<span>{own.shown(rng)}</span> → <span>{own.shown(rng)}</span>") for own in changed]
        return f"<h4>{word} {number} {name}</h4>{markup(rows)}<p>{writer.prose(1)}</p>"

    return _listed(writer, inner, "entry", "change")


def _values(writer: Writer, kinds: Sequence[str]) -> Callable[[Random], str]:
    tag, labelled = writer.rng.choice(("div", "p", "span")), writer.rng.random() < 0.15
    values = [(Attribute(writer, kind), writer.css(kind, "meta")) for kind in kinds]
    return lambda rng: " ".join(
        f"<{tag}{css}>{f'{own.label}: ' * labelled}{own.shown(rng)}</{tag}>" for own, css in values
    )


def _listed(writer: Writer, inner: Callable[[Random, str, int], str], *names: str) -> Rows:
    outer, tag = writer.rng.choice((("ul", "li"), ("div", "div"), ("div", "div"), ("div", "article")))
    css = writer.css(*names)
    return Rows(f"<{outer}>{{}}</{outer}>", lambda rng, name, at: f"<{tag}{css}>{inner(rng, name, at)}</{tag}>")


def _address(rng: Random, name: str) -> str:
    return f"/topic/{name.lower().replace(' ', '-') if rng.random() < 0.6 else rng.randint(1, 999)}"


def _cued(writer: Writer, cues: Sequence[str], chance: float, text: str) -> str:
    return f"{writer.rng.choice(cues)} {text.lower()}".strip() if writer.rng.random() < chance else text


def _some(writer: Writer, makers: Sequence[Callable[[Writer], Section]], fewest: int, most: int) -> list[Section]:
    return [writer.rng.choice(makers)(writer) for _ in range(writer.rng.randint(fewest, most))]


def _boxed(writer: Writer, sections: Sequence[Section], *names: str) -> Section:
    css = writer.css(*names)
    return lambda sheet: f"<div{css}>{''.join(f'<div>{section(sheet)}</div>' for section in sections)}</div>"
