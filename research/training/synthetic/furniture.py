"""The parts of made-up sites that look like facts and are not."""

from research.training.synthetic.attributes import Attribute
from research.training.synthetic.fact_blocks import pair_markup
from research.training.synthetic.writer import OTHER_TOPIC, Block, Draft, Writer, link, listed


def menu(writer: Writer) -> Block:
    rng, heading = writer.rng, writer.heading(0.3)
    tag = rng.choice(("div", "div", "nav"))
    groups = "".join(
        heading.format(writer.cued(writer.furniture_label(), 0.1, "grouping"))
        + listed([link(writer.cued(writer.words(1, 2), 0.5)) for _ in range(rng.randint(1, 8))])
        for _ in range(rng.randint(1, 4))
    )
    html = f"<{tag}{writer.css('nav', 'menu', 'links')}>{groups}</{tag}>"
    return lambda _: html


def topic_menu(writer: Writer) -> Block:
    """Links that search engines are meant to find: words of the topic's name, each time with a stock phrase."""
    rng, heading = writer.rng, writer.heading(0.3)
    titles = [writer.cued(writer.label(0.1), 0.5) + rng.choice(("", " {}")) for _ in range(rng.randint(1, 3))]
    groups = {title: [writer.words(1, 2) for _ in range(rng.randint(2, 7))] for title in titles}

    def block(draft: Draft) -> str:
        name = " ".join(draft.subject.split()[:2])
        return "".join(
            heading.format(title.format(name)) + listed([link(f"{name} {phrase}") for phrase in phrases])
            for title, phrases in groups.items()
        )

    return block


def directory(writer: Writer) -> Block:
    """Labelled rows of links to other topics, of which a page shows the few that it belongs to."""
    markup, css = pair_markup(writer), writer.css("navbox", "links", "box")
    labels = [writer.label(0.3) for _ in range(writer.rng.randint(1, 3))]

    def links() -> str:
        return " · ".join(link(writer.words(2, 3), OTHER_TOPIC) for _ in range(writer.rng.randint(6, 30)))

    boxes = [markup([(label, links()) for label in labels]) for _ in range(writer.rng.randint(2, 8))]
    return lambda draft: f"<div{css}>{draft.rng.choice(boxes)}</div>"


def contents(writer: Writer) -> Block:
    """Numbered links to the page's own sections."""
    titles = [writer.label() for _ in range(writer.rng.randint(3, 8))]

    def block(draft: Draft) -> str:
        shown = enumerate((title for title in titles if draft.rng.random() < 0.7), 1)
        return listed([link(f"<span>{number}</span> <span>{title}</span>", "#part") for number, title in shown])

    return block


def notice(writer: Writer) -> Block:
    """The same on every page: a blurb, the publisher's address, or labels that lead to actions."""
    rng = writer.rng
    rows = [(writer.cued(writer.label(0.3), 0.4), writer.words(1, 4)) for _ in range(rng.randint(1, 3))]
    html = rng.choice(
        (
            writer.heading(0.3).format(writer.furniture_label()) + f"<p>{writer.prose(2)}</p>",
            pair_markup(writer)([(label, f"{value} {rng.randint(1, 9999)}") for label, value in rows]),
            pair_markup(writer)([(label, link(value)) for label, value in rows]),
            f"<p>{writer.words(2, 6)} {link(writer.words(1, 3))} {writer.words(1, 5).lower()}.</p>",
        )
    )
    return lambda _: html


def form(writer: Writer) -> Block:
    rows = [(writer.label(), f"<input name='q'> {writer.words(0, 3)}") for _ in range(writer.rng.randint(1, 4))]
    html = f"<form>{pair_markup(writer)(rows)}<button>{writer.words(1, 2)}</button></form>"
    return lambda _: html


def headlines(writer: Writer) -> Block:
    """Links to other pages, which differ from page to page."""
    title, css = writer.heading(0.3).format(writer.furniture_label()), writer.css("related", "news", "promo", "box")
    longest = writer.rng.choice((3, 10))
    pool = [writer.words(2, longest) for _ in range(writer.rng.choice((6, 15, 200)))]
    count, href = writer.rng.randint(3, 6), writer.rng.choice(("/x", OTHER_TOPIC))
    return lambda draft: (
        f"<div{css}>{title}{listed([link(text, href) for text in draft.rng.sample(pool, count)])}</div>"
    )


def records(writer: Writer) -> Block:
    """Cards about other entities, or comments, each with the same labels."""
    rng, markup = writer.rng, pair_markup(writer)
    title = writer.heading(0.3).format(writer.furniture_label())
    attributes = [Attribute(writer) for _ in range(rng.choice((0, 1, 2, 2, 4)))]
    are_comments, fewest = rng.random() < 0.4, rng.choice((0, 2, 2, 4))
    # A card may have the very labels that the page's topic has.
    for attribute, label in zip(attributes, writer.stated_labels * (rng.random() < 0.5), strict=False):
        attribute.label = label
    signed = rng.random() < 0.5
    css = writer.css("comments", "reviews") if are_comments else writer.css("related", "similar", "cards")
    tag, name_tag, picture = rng.choice(("div", "li", "article")), rng.choice(("h3", "h4", "div")), rng.random() < 0.7

    def record(draft: Draft) -> str:
        name = writer.words(1, 5, draft.rng)
        head = (
            f"<b>{name}</b>" * signed
            if are_comments
            else f"{'<img src=x>' * picture}<{name_tag}>{link(name, OTHER_TOPIC)}</{name_tag}>"
        )
        text = (
            f"<p>{writer.prose(draft.rng.randint(1, 3), draft.rng)}</p>"
            if are_comments
            else f"<p>{draft.rng.randint(1950, 2020)}</p>"
        )
        return f"<{tag}>{head}{markup([(a.label, a.shown(draft.rng)) for a in attributes])}{text}</{tag}>"

    return lambda d: (
        f"<div{css}>{title}<div>{''.join(record(d) for _ in range(fewest + d.rng.randint(0, 3)))}</div></div>"
    )


def teaser(writer: Writer) -> Block:
    """A link to one other topic, with one of its facts."""
    rng, attribute = writer.rng, Attribute(writer, writer.rng.choice(("price", "measure", "date")))
    label = rng.choice([attribute.label, *writer.stated_labels[:3]])
    tag, css = rng.choice(("nav", "aside", "div")), writer.css("promo", "related")
    value = rng.choice(("{}", link("{}", OTHER_TOPIC), "<b>{}</b>"))
    return lambda d: (
        f"<{tag}{css}>{link(writer.words(1, 3), OTHER_TOPIC)} {label} {value.format(attribute.shown(d.rng))}</{tag}>"
    )


def statistics(writer: Writer) -> Block:
    rng = writer.rng
    cell, columns = rng.choice(("th", "th", "td")), [writer.label() for _ in range(rng.choice((3, 3, 4, 6, 8)))]
    grouped = f'<tr><td colspan="9"><b>{writer.label()}</b></td></tr>' if rng.random() < 0.5 else ""
    names, fixed = [writer.label() for _ in range(rng.randint(2, 8))], rng.random() < 0.5
    head = writer.heading(0.3).format(writer.label()) * (not grouped or rng.random() < 0.5) + "<table>"
    if not grouped or rng.random() < 0.5:
        head += f"<tr>{''.join(f'<{cell}>{column}</{cell}>' for column in columns)}</tr>"

    def row(draft: Draft, name: str) -> str:
        numbers = "".join(f"<td>{draft.rng.randint(0, 300)}</td>" for _ in columns[1:])
        return f"<tr><td>{name if fixed else link(writer.words(1, 3, draft.rng))}</td>{numbers}</tr>"

    return lambda draft: f"{head}{grouped}{''.join(row(draft, n) for n in names[draft.rng.randint(0, 1) :])}</table>"


def article(writer: Writer) -> Block:
    """Free text, whose headings and colons are the author's and not the template's."""

    def paragraph(draft: Draft) -> str:
        rng = draft.rng
        lead = rng.choice(("<h2>{}</h2><p>", "<p>{}: ", "<p><b>{}</b> ", "<p>{} ")).format(writer.words(2, 7, rng))
        return f"{lead}{writer.prose(rng.randint(1, 3), rng)}</p>"

    return lambda draft: "".join(paragraph(draft) for _ in range(draft.rng.randint(1, 5)))


def trail(writer: Writer) -> Block:
    """Breadcrumbs, or the way to the previous and the next page."""
    home, lead, ahead = writer.words(1, 1), writer.words(1, 3), writer.words(1, 1)
    css = writer.css("breadcrumb", "pagination", "crumbs")
    if writer.rng.random() < 0.6:
        return lambda d: f"<div{css}>{lead}: {link(home)} &gt; {link(writer.words(1, 2, d.rng))} &gt; {d.subject}</div>"
    return lambda d: (
        f"<nav{css}>{''.join(link(f'<span>{w}</span> {writer.words(2, 5, d.rng)}') for w in (home, ahead))}</nav>"
    )


def sales_talk(writer: Writer) -> Block:
    """A sentence of the template with a figure or the topic's name filled in."""
    rng, figure = writer.rng, Attribute(writer, writer.rng.choice(("price", "number", "measure")))
    first, second, third = writer.cued(writer.words(1, 3), 0.6), writer.words(1, 2).lower(), writer.words(1, 4).lower()
    pattern = rng.choice(
        (
            f"<p>{first} <b>{{0}}</b> {second} {third}.</p>",
            f"<div>{link(first)} {second} <span>{{0}}</span></div>",
            f"<p>{first} {link('{0}')} {second} {link(third)}</p>",
            f"<p>{link(first)} {second} <span>{third}: {{0}}</span></p>",
            f"<h3>{first}: {{1}}</h3>",
            f"<p><b>{first}:</b> {{1}} {second}</p>",
            f"<h3>{first} {{1}}</h3><p>{{2}}</p>",
            f"<div><b>{first}:</b> {link(second + ' ' + third, '/{1}')}</div>",
        )
    )
    return lambda draft: pattern.format(figure.shown(draft.rng), draft.subject, writer.prose(2, draft.rng))


def grid(writer: Writer) -> Block:
    """A compound table that is one flat run of blocks."""
    classes = [writer.css() for _ in range(writer.rng.randint(2, 3))]
    head = "".join(f'<div class="head"><span{css}>{writer.label()}</span></div>' for css in classes)

    def row(draft: Draft) -> str:
        return "".join(f"<div{css}>{writer.words(1, 4, draft.rng)}</div>" for css in classes)

    return lambda draft: f"<div>{head}{''.join(row(draft) for _ in range(draft.rng.randint(2, 6)))}</div>"


def bare_values(writer: Writer) -> Block:
    """Values without labels, of which a recurring one may look like the label of its neighbour."""
    kinds = ("price", "category", "category", "constant", "name", "date", "measure", "prose", "tags")
    values = [(Attribute(writer, writer.rng.choice(kinds)), writer.css()) for _ in range(writer.rng.randint(2, 4))]
    tag, control = writer.rng.choice(("p", "div", "span", "li")), writer.control()
    wrapper = writer.rng.choice(("{}", "<div>{}</div>"))
    return lambda d: wrapper.format(" ".join(f"<{tag}{css}>{a.shown(d.rng)}</{tag}>" for a, css in values) + control)


def subtitle(writer: Writer) -> Block:
    """Another name of the topic, now and then with a colon."""
    css = writer.css("subtitle")
    return lambda d: f"<p{css}>{writer.words(1, 2)}{': ' if d.rng.random() < 0.3 else ' '}{writer.words(1, 4)}</p>"


def change_log(writer: Writer) -> Block:
    """Entries that give a field's old and new value."""
    markup, title = pair_markup(writer), writer.heading(0.5).format(writer.label(0.2))
    fields, word = [Attribute(writer, "category") for _ in range(3)], writer.words(1, 1)
    for attribute, label in zip(fields, writer.stated_labels, strict=False):
        attribute.label = label
    css, arrow = writer.css("entry", "change"), writer.rng.choice(("→", "→", "-&gt;", "⇒"))

    def entry(draft: Draft, number: int) -> str:
        changed = draft.rng.sample(fields, draft.rng.randint(1, 2))
        rows = [
            (a.label, f"<span>{a.shown(draft.rng)}</span> {arrow} <span>{a.shown(draft.rng)}</span>") for a in changed
        ]
        return f"<div{css}><h4>{word} {number} {writer.words(1, 2)}</h4>{markup(rows)}<p>{writer.prose(1)}</p></div>"

    return lambda draft: title + "".join(entry(draft, n + 1) for n in range(draft.rng.choice((1, 1, 1, 2, 4))))


def tabs(writer: Writer) -> Block:
    """Links and buttons with a tally."""
    pattern = writer.rng.choice(
        (link("{} <span>{}</span>", "#tab"), link("{} ({})"), "<button>{1} <i>{0}</i></button>")
    )
    titles = [writer.cued(writer.label(0.3), 0.6) for _ in range(writer.rng.randint(1, 5))]
    return lambda draft: listed([pattern.format(title, draft.rng.randint(0, 99)) for title in titles])
