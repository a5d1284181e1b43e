"""Blocks of repeated rows: a topic's records, a listing's items, and cards that only point at other things."""

from collections.abc import Callable, Sequence

from openceres.extract.model.roles import Role
from research.model.made.bare import day
from research.model.made.facts import layout, prose
from research.model.made.prices import amounts, money
from research.model.made.sheet import Block, Sheet
from research.model.made.style import Style, link, listed
from research.model.made.topics import Row, Topic

# Writes the cards of these topics. They are the page's items, or else boilerplate.
Cards = Callable[[Sheet, Sequence[Topic], bool], str]


_ON_CARDS = ("other", "description", "date", "author", "brand", "address", "sku")


def grid(style: Style) -> Callable[[Sequence[str], Sequence[Sequence[str]]], str]:
    """Writes headers and rows of cells as a table, or as blocks that look like one."""
    frame, row, head, cell = style.pick(*[("table", "tr", "th", "td")] * 4, ("table", "tr", "td", "td"), ("div",) * 4)
    outer, body = style.element(frame, "table", "list", "results"), style.element(row, "row")
    top = style.element(row, "head", "header").join(
        ("<thead>", "</thead>") if head == "th" and style.maybe(0.5) else ("", "")
    )

    def line(pattern: str, tag: str, cells: Sequence[str]) -> str:
        return pattern.format("".join(f"<{tag}>{own}</{tag}>" for own in cells))

    return lambda headers, rows: outer.format(line(top, head, headers) + "".join(line(body, cell, own) for own in rows))


def records(style: Style) -> Block:
    """Those of another site's pages, or else a few columns of figures."""
    known = [[topic.rows for topic in own.topics if topic.rows] for own in style.materials]
    tables = style.rng.choice([own for own in known if len(own) > 3] or [[]]) if style.maybe(0.55) else []
    captions, shown, most = (
        [style.phrase("name"), *style.phrases("caption", 1, 2), style.phrase("price")],
        money(style),
        style.pick(4, 4, 6, 14, 30),
    )
    write, heading, title = grid(style), style.heading(), style.phrase("table")
    entry, cells = style.element("li div"), [style.element("span div p") for _ in range(6)]
    is_linked, names = style.maybe(0.4), style.pick(style.phrases("menu", 8, 20), _people(style))
    if is_yearly := style.maybe(0.3):
        captions = [style.phrase("period"), *style.phrases("caption", 2, 4)]

    def figures(sheet: Sheet, number: int) -> Row:
        name, *counts, last = (str(sheet.rng.randint(1, 10 * most)) for _ in captions)
        name, last = (str(2010 + number), last) if is_yearly else (sheet.rng.choice(names), shown(int(last)))
        return list(zip(captions, [name, *counts, last], strict=True))

    def block(sheet: Sheet) -> str:
        rows = sheet.rng.choice(tables) if tables else [figures(sheet, n) for n in range(sheet.rng.randint(2, most))]
        headers = [sheet.label(label) if label else ("", 0) for label, _ in rows[0]]
        lines = []
        for row in rows:
            number, texts = (
                sheet.number(),
                [link(text, f"/who/{len(text)}") if is_linked and not n else text for n, (_, text) in enumerate(row)],
            )
            lines.append(
                [
                    sheet.marked(text, Role.CELL, label=label, row=number)
                    for text, (_, label) in zip(texts, headers, strict=True)
                ]
            )
        if any(label for _, label in headers):
            html = write([own for own, _ in headers], lines)
        else:
            html = "<div>" + "".join(entry.format(" ".join(map(str.format, cells, line))) for line in lines) + "</div>"
        return heading.format(sheet.marked(title, Role.HEADING)) + html

    return block


def _people(style: Style) -> list[str]:
    return [name for own in style.materials for one in own.topics[:3] for name in one.bare.get("author", ())] or [
        "Kim Lee"
    ]


def entries(style: Style) -> Block:
    """Reviews, or a log of changes whose rows look like the topic's facts."""
    is_log, form = style.maybe(0.5), style.rng.randrange(4)
    heading, title, write = style.heading(), style.phrase("history" if is_log else "reviews"), layout(style)
    frame = style.element("div li article", *(("change", "event") if is_log else ("review", "comment")))
    author, date, body = (
        style.element("b span h4 div", "author"),
        style.element("span p time", "date"),
        style.element("div p", "text"),
    )
    texts = [
        own
        for material in style.materials
        for topic in material.topics[:2]
        for own in topic.bare.get("description", ())
    ]
    people = _people(style)
    control, captions = style.control("reaction") * style.maybe(0.5), style.pick((), (), (), ("Posted by", "Date"))
    most, lead = style.pick(1, 1, 2, 4), style.pick("Edit {}", "Note {} by {}", "Revision {}", "")

    def entry(sheet: Sheet) -> str:
        row = sheet.number()

        def cell(text: str, label: str = "") -> tuple[str, str]:
            html, number = sheet.label(label) if label else ("", 0)
            return html, sheet.marked(text, Role.CELL, label=number, row=row)

        who, when = sheet.rng.choice(people), day(sheet.rng, form)
        html = (
            write(list(map(cell, (who, when), captions)))
            if captions
            else f"{author.format(cell(who)[1])} {date.format(cell(when)[1])}"
        )
        html = f"<h4>{cell(lead.format(sheet.rng.randint(1, 9), who))[1]}</h4>" if is_log and lead else html
        if is_log and (changed := sorted(sheet.topic.facts.keys() & sheet.others[0].facts.keys())):
            label = sheet.rng.choice(changed)
            old, new = (topic.facts[label][0][:30] for topic in (sheet.others[0], sheet.topic))
            html += write([cell(f"<i>{old}</i> → <i>{new}</i>", label)])
        if not is_log or sheet.rng.random() < 0.5:
            html += body.format(
                cell(prose(sheet, sheet.rng.choice(texts or ["It does what it should."])[:200], False))[1]
            )
        return frame.format(html + control)

    return lambda sheet: (
        heading.format(sheet.marked(title, Role.HEADING))
        + f"<div>{''.join(entry(sheet) for _ in range(sheet.rng.randint(1, most)))}</div>"
    )


def cards(style: Style, labels: Sequence[str], is_shop: bool, may_be_table: bool = False) -> Cards:
    labels = style.rng.sample(labels, min(len(labels), style.pick(0, 0, 1, 2) + 2 * may_be_table))
    frame, card = style.pick(("ul", "li"), ("div", "div"), ("div", "article"))
    frame, card = (
        style.element(frame, "products", "grid", "cards", "results", "list"),
        style.element(card, "card", "product", "item", "tile"),
    )
    title, has_picture, is_all_link = (
        style.element("h2 h3 h3 h4 div p", "name", "title"),
        style.maybe(0.7),
        style.maybe(0.15),
    )
    write_prices = amounts(style, False) if is_shop else None
    line = style.pick(
        "<p><b>{}:</b> {}</p>", "<div>{}: {}</div>", *(style.element("p div span").replace("{}", "{1}"),) * 2
    )
    button, stock = style.control("buy") * style.maybe(0.5), style.pick("", "", "", style.phrase("in_stock"))
    table, is_ranked, column = grid(style) if may_be_table and labels else None, style.maybe(0.4), style.phrase("name")
    order = style.pick((0, 1, 2), (0, 1, 2), (0, 2, 1), (1, 0, 2))
    known = {
        (kind, n)
        for topic in style.topics
        for kind, own in topic.bare.items()
        if kind in _ON_CARDS
        for n in range(len(own))
    }
    extras = (
        {own: style.element("p div span", own[0], "meta") for own in sorted(known) if style.maybe(0.5)}
        if style.maybe(0.6)
        else {}
    )
    caption, shown = style.phrase("caption") * style.maybe(0.15), money(style)
    columns = [style.pick("#", "Rank", "No.", "id"), column, *labels, *[style.phrase("price")] * is_shop]
    has_wide_line, name_at = style.maybe(0.12), style.pick(0, 0, 0, 1)

    def arranged(cells: list[str]) -> list[str]:
        rank, name, *rest = cells
        return [*[rank] * is_ranked, *rest[:name_at], name, *rest[name_at:]]

    def write(sheet: Sheet, topics: Sequence[Topic], are_items: bool) -> str:
        headers = [sheet.label(own) if table and are_items else (own, 0) for own in columns]
        rows = []
        for rank, topic in enumerate(topics, 1):
            row, address = sheet.number(), style.address(topic)

            def mark(html: str, kind: str = "other", label: int = 0, row: int = row) -> str:
                return sheet.marked(html, Role.CELL, kind, label, row) if are_items and html else html

            name = mark(topic.name if is_all_link and not table else link(topic.name, address), "name", headers[1][1])
            texts = [topic.facts.get(label, [""])[0][:60] for label in labels]
            if table:
                cells = [mark(text, label=number) for text, (_, number) in zip(texts, headers[2:], strict=False)]
                cells += [mark(shown(sheet.rng.uniform(3, 99)), "price", headers[-1][1])] * is_shop
                rows.append(arranged([mark(str(rank), label=headers[0][1]), name, *cells]))
                rows += [[mark(f"{caption} {sheet.rng.choice(topics).name}")]] * has_wide_line
                continue
            told = [sheet.label(label) if are_items and "{1}" not in line else (label, 0) for label in labels]
            lines = (
                line.format(html, mark(text, label=n)) for (html, n), text in zip(told, texts, strict=True) if text
            )
            prices = write_prices(sheet.rng, mark) + f"<p>{mark(stock, 'availability')}</p>" if write_prices else ""
            more = [
                frame.format(mark(text[:150], kind))
                for (kind, n), frame in extras.items()
                for text in topic.bare.get(kind, [])[n : n + 1]
            ]
            if caption:
                html, number = sheet.label(caption) if are_items else (caption, 0)
                prices += f"<div><b>{mark(str(sheet.rng.randint(0, 9)), label=number)}</b> <span>{html}</span></div>"
            parts = title.format(name), "".join([*lines, *more]), prices
            html = sheet.picture(Role.CELL if are_items else None, row, topic.name * is_ranked) * has_picture
            html = (html if is_all_link else link(html, address)) + "".join(parts[n] for n in order)
            rows.append([(link(html, address) if is_all_link else html) + button])
        if table:
            return table(arranged([html for html, _ in headers]), rows)
        return frame.format("".join(card.format(*own) for own in rows))

    return write


def suggestions(style: Style, write: Cards) -> Block:
    """Other things on a topic's page. Some shops suggest one only in place of what is sold out."""
    heading = style.heading().format(style.phrase("related")) * style.maybe(0.6)
    count, is_alternative = style.pick(1, 2, 3, 4, 6, 8, 9, 11, 11), style.maybe(0.2)
    frame = style.element("div section aside", "related", "recommended", "similar", "upsell", "more")
    return lambda sheet: (
        frame.format(heading + write(sheet, sheet.others[: 1 if is_alternative else count], False))
        if sheet.is_sold_out or not is_alternative
        else ""
    )


def filters(style: Style) -> Block:
    names, shown = style.phrases("filter", 1, 3), money(style)
    options, frame = style.phrases("menu", 6, 12), style.element("div aside form", "filters", "facets", "sidebar")
    option = style.pick(
        '<a href="?f={1}">{0}</a> ({1})', '<label><input type="checkbox"> {0}</label>', "{0} ({1})", link("{0}")
    )
    group = style.pick(style.heading() + "{}", "<div>{}: {}</div>")

    bounds = style.pick(
        "", "", "<p><b>{0}</b> – <b>{1}</b></p>", "<p>Up to: <b>{1}</b></p>", "<p>{1}</p>", f"<p>{link('{1}')}</p>"
    )
    is_chosen, write = style.maybe(0.4), layout(style)

    def block(sheet: Sheet) -> str:
        def some(count: int) -> list[str]:
            return [option.format(own, sheet.rng.randint(1, 60)) for own in sheet.rng.sample(options, count)]

        chosen = write([(name, some(1)[0]) for name in names])
        groups = chosen if is_chosen else "".join(group.format(name, listed(some(3))) for name in names)
        return frame.format(bounds.format(shown(4), shown(sheet.rng.randint(20, 900))) + groups)

    return block
