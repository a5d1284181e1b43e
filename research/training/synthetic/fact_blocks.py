"""The ways in which made-up sites state facts."""

from collections.abc import Callable, Sequence

from research.training.synthetic.attributes import Attribute
from research.training.synthetic.writer import OTHER_TOPIC, Block, Draft, Writer, link, listed

Row = tuple[str, str]

# Each is the wrapper of all pairs and the markup of one. {l} and {v} are classes of the label and the value.
_PLAIN_LAYOUTS = (
    ("table", "<tr><th{l}>{label}</th><td{v}>{value}</td></tr>"),
    ("table", "<tr><th{l}>{label}</th><td{v}>{value}</td></tr>"),
    ("table", "<tr><td{l}>{label}</td><td{v}>{value}</td></tr>"),
    ("table", "<tr><td>{label}</td><td>{value}</td></tr>"),
    ("table", "<tr><td><b>{label}</b></td><td{v}>{value}</td></tr>"),
    ("table", "<tr><th><a href='/help'>{label}</a></th><td>{value}</td></tr>"),
    ("table", "<tr><th>{label}</th><td>{value}</td><td{v}>{note}</td></tr>"),
    ("dl", "<dt{l}>{label}</dt><dd{v}>{value}</dd>"),
    ("dl", "<div><dt{l}>{label}</dt><dd{v}><span>{value}</span></dd></div>"),
    ("ul", "<li><strong>{label}</strong> {value}</li>"),
    ("ul", "<li><span{l}>{label}</span> <span{v}>{value}</span></li>"),
    ("ul", "<li><span{l}>{label}</span> {value}</li>"),
    ("ul", "<li>{label} <b>{value}</b></li>"),
    ("ul", "<li><div{l}>{label}</div><div{v}>{value}</div></li>"),
    ("ul", "<li>{label}</li><ul><span{v}>{value}</span></ul>"),
    ("div", "<div><div{l}>{label}</div><div{v}>{value}</div></div>"),
    ("div", "<div><div><span{l}>{label}</span></div><div><p{v}>{value}</p></div></div>"),
    ("div", "<div{l}>{label}</div><div{v}>{value}</div>"),
    ("div", "<div><div{l}><a href='/help'>{label}</a></div><div{v}>{value}</div></div>"),
    ("div", "<div><div><span{l}>{label}</span></div></div><div><div{v}>{value}</div></div>"),
    ("div", "<div><label>{label}</label><span{v}>{value}</span></div>"),
    ("div", "<div><h4{l}>{label}</h4>{value}</div>"),
    ("div", "<h5{l}>{label}</h5><p{v}>{value}</p>"),
    ("div", "<p><b>{label}</b><br>{value}</p>"),
    ("p", "<b>{label}</b> {value}<br>"),
    ("div", "<div><b>{label}</b> {value}</div>"),
    ("div", "<div><div>{label}</div><div>{value}</div></div>"),
    ("div", "<div><div{l}>{label}</div>{value}</div>"),
    ("div", "<div><p><img src=x alt='{label} icon'> {label}</p><p{v}>{value}</p></div>"),
    ("div", "<details><summary>{label}</summary><div>{value}</div></details>"),
    ("div", "<div><h3><button>{label}</button></h3><div hidden>{value}</div></div>"),
    ("ul", "<li><a{l} href='/topic/this/more'>{label}</a><div{v}>{value}</div></li>"),
    ("ul", "<li><a{l} href='/help'>{label}</a> <span{v}>{value}</span></li>"),
    ("ul", "<li><button{l}>{label}</button><div><ul><li{v}>{value}</li></ul></div></li>"),
    ("div", "<div><span>◆</span> <span{l}>{label}</span></div><div{v}>{value}</div>"),
    ("div", "<div><h5{l}>{label}</h5><h4{v}>{value}</h4></div>"),
    ("table", "<tr{l}><td>{label}</td></tr><tr{v}><td>{value}</td></tr>"),
)
_COLON_LAYOUTS = (
    ("ul", "<li>{label} {value}</li>"),
    ("div", "<p>{label} {value}</p>"),
    ("div", "{label} {value}<br>"),
    ("div", "<span>{label} {value}</span> "),
    ("p", "<strong>{label}</strong> {value} | "),
    ("div", "<p><strong>{label}</strong> {value}</p>"),
)
_LONE_LAYOUTS = (
    "<p><b>{}:</b> {}</p>",
    "<p><b>{}:</b> <span>{}</span></p>",
    "<div>{}: <span>{}</span></div>",
    "<div>{}: <b>{}</b></div>",
    "<div>{}:<br><strong>{}</strong></div>",
    "<p>{}: {}</p>",
    "<div><span>{}:</span> {}</div>",
    "<div><a href='/help'>{}</a>: {}</div>",
    "<div><span>{}</span> {}</div>",
)
_FIGURE_LAYOUTS = (
    ("ul", "<li><b>{value}</b> <span{l}>{label}</span></li>"),
    ("div", "<div><div{v}>{value}</div><div{l}>{label}</div></div>"),
    ("div", "<a href='/x'><strong>{value}</strong> {label}</a>"),
    ("div", "<div><p{v}>{value}</p><h4{l}>{label}</h4></div>"),
    ("dl", "<div><dd{v}>{value}</dd><dt{l}>{label}</dt></div>"),
    ("div", "<div>{value}<small{l}>{label}</small></div>"),
)


def pair_markup(writer: Writer, layouts: Sequence[tuple[str, str]] = ()) -> Callable[[Sequence[Row]], str]:
    """One layout for labels with values. Facts and their look-alikes draw from the same ones."""
    rng = writer.rng
    colon = ":" if not layouts and rng.random() < 0.5 else ""
    tag, pattern = rng.choice(layouts or _PLAIN_LAYOUTS + (_COLON_LAYOUTS * 2 if colon else ()))
    own, classes = (
        writer.css("specs", "details", "box", "list"),
        (writer.css("label", "left"), writer.css("value", "r")),
    )
    two_a_row = tag == "table" and rng.random() < 0.2

    def one(label: str, value: str) -> str:
        note = len(value) if len(label) % 2 else ""
        return pattern.format(label=label + colon, value=value, note=note, l=classes[0], v=classes[1])

    def markup(rows: Sequence[Row]) -> str:
        pairs = [one(label, value) for label, value in rows]
        if two_a_row:
            pairs = ["".join(pairs[i : i + 2]).replace("</tr><tr>", "") for i in range(0, len(pairs), 2)]
        return f"<{tag}{own}>{''.join(pairs)}</{tag}>"

    return markup


def _stated(draft: Draft, attributes: Sequence[Attribute]) -> list[Row]:
    return [(attribute.label, shown) for attribute in attributes if (shown := attribute.stated(draft))]


def pairs(writer: Writer) -> Block:
    """Labels with values, in one group or several, which may repeat their labels."""
    rng, markup, heading = writer.rng, pair_markup(writer), writer.heading(0.7)
    count = rng.choice((1, 1, 1, 2, 4))
    groups = [[Attribute(writer) for _ in range(rng.choice((1, 2, 3, 5, 8, 14)))] for _ in range(count)]
    if count > 1 and rng.random() < 0.25:
        groups = [[Attribute(writer, rng.choice(("number", "measure", "phrase"))) for _ in range(4)]] * count
    writer.stated_labels += (attribute.label for attribute in groups[0])
    # A label that leads to more on the topic and states nothing.
    action = [(writer.label(), link(writer.cued(writer.words(2, 4), 0.9)))] * (rng.random() < 0.3)
    titles = [heading.format(writer.label()) if count > 1 or rng.random() < 0.5 else "" for _ in groups]
    wrapper = rng.choice(("{}", "{}", "{}", "<div>{}</div>", "<div hidden>{}</div>", "<aside>{}</aside>"))
    return lambda draft: "".join(
        wrapper.format(title + markup(_stated(draft, group) + action))
        for title, group in zip(titles, groups, strict=True)
    )


def pictured(writer: Writer) -> Block:
    """Labels or values that are pictures or read-only inputs."""
    rng = writer.rng
    tag, pattern, kind = rng.choice(
        (
            ("ul", "<li><img src=x alt='{}'> <span>{}</span></li>", "number"),
            ("table", "<tr><th>{}</th><td><img src=x alt='{}'></td></tr>", "flag"),
            ("dl", "<dt>{}</dt><dd><span role=img aria-label='{} of 5'></span></dd>", "rating"),
            ("form", "<div><label>{}</label> <input readonly value='{}'></div>", "code"),
        )
    )
    labels, flags = [writer.label() for _ in range(rng.randint(2, 5))], [writer.words(1, 1) for _ in range(2)]

    def block(draft: Draft) -> str:
        html = ""
        for label in labels:
            value = {"flag": draft.rng.choice(flags), "code": writer.words(1, 2)}.get(
                kind, str(draft.rng.randint(1, 5))
            )
            draft.state(label, [f"{value} of 5" if kind == "rating" else value])
            html += pattern.format(label, value)
        return f"<{tag}>{html}</{tag}>"

    return block


def spanning(writer: Writer) -> Block:
    """A cell that spans the rows of a group, and a label that spans the rows of its values."""
    groups = {writer.label(): [Attribute(writer) for _ in range(writer.rng.randint(2, 4))] for _ in range(2)}
    names = Attribute(writer, "names")
    # The later rows of a group leave its cell out, or leave it empty.
    span, gap = writer.rng.choice((("rowspan", ""), ("data-rows", "<th></th>")))

    def block(draft: Draft) -> str:
        cells = {t: [f"<td>{a}</td><td>{b}</td>" for a, b in _stated(draft, group)] for t, group in groups.items()}
        values = [writer.words(1, 2) for _ in range(draft.rng.randint(1, 3))]
        draft.state(names.label, values)
        cells[names.label] = [f"<td>{value}</td>" for value in values]
        rows = (
            f"<tr><th {span}={len(own)}>{title}</th>{f'</tr><tr>{gap}'.join(own)}</tr>"
            for title, own in cells.items()
            if own
        )
        return f"<table>{''.join(rows)}</table>"

    return block


def comparison(writer: Writer) -> Block:
    """The topic beside two others, as columns or as rows."""
    attributes = [Attribute(writer, writer.rng.choice(("measure", "category", "price"))) for _ in range(4)]
    heading, turned = writer.heading(0.5).format(writer.furniture_label()), writer.rng.random() < 0.3

    def block(draft: Draft) -> str:
        names = ["", draft.subject, *(link(writer.words(1, 3), OTHER_TOPIC) for _ in range(2))]
        rows = [[a.label, a.stated(draft) or "-", a.shown(draft.rng), a.shown(draft.rng)] for a in attributes]
        grid = list(zip(names, *rows, strict=True)) if turned else [names, *rows]
        cells = (
            "".join(f"<td>{c}</td>" if n * m else f"<th>{c}</th>" for m, c in enumerate(r)) for n, r in enumerate(grid)
        )
        return f"{heading}<table><tr>{'</tr><tr>'.join(cells)}</tr></table>"

    return block


def lone_pair(writer: Writer) -> Block:
    """A price or a date in a spot of its own."""
    attribute = Attribute(
        writer, writer.rng.choice(("price", "measure", "date", "name", "names", "category", "tags", "keywords"))
    )
    pattern = writer.rng.choice(_LONE_LAYOUTS)
    return lambda draft: "".join(pattern.format(*row) for row in _stated(draft, [attribute]))


def filing(writer: Writer) -> Block:
    """Links to the groups that the topic is in, of which a few hold nearly every topic."""
    rng, label = writer.rng, writer.cued(writer.words(1, 1), 0.9, "grouping")
    chances = {writer.words(1, 2): rng.choice((0.1, 0.3, 0.6, 1)) for _ in range(rng.randint(3, 12))}
    css, title = writer.css("tags", "footer", "links", "meta"), rng.choice(("{}:", "<b>{}</b>", link("{}") + ":"))
    as_list = rng.random() < 0.5

    def block(draft: Draft) -> str:
        groups = [group for group, chance in chances.items() if draft.rng.random() < chance]
        draft.state(label, groups)
        links = [link(group) for group in groups]
        return f"<div{css}>{title.format(label)} {listed(links) if as_list else ', '.join(links)}</div>"

    return block


def figures(writer: Writer) -> Block:
    markup = pair_markup(writer, _FIGURE_LAYOUTS)
    attributes = [Attribute(writer, writer.rng.choice(("number", "measure"))) for _ in range(writer.rng.randint(2, 5))]
    return lambda draft: markup(_stated(draft, attributes))


def captioned_figures(writer: Writer) -> Block:
    """A word and a number in one text, as in "4 bedrooms"."""
    rng, css = writer.rng, writer.css("stats", "box")
    attributes = [Attribute(writer, "number") for _ in range(rng.choice((1, 1, 2, 2, 3)))]
    text, tag = rng.choice(("{0} {1}", "{1} {0}", "{1} {0}", "({0} {1})")), rng.choice(("li", "p", "div"))
    return lambda draft: (
        f"<div{css}>{''.join(f'<{tag}>{text.format(*row)}</{tag}>' for row in _stated(draft, attributes))}</div>"
    )


def relations(writer: Writer) -> Block:
    """Labels that lead to other topics of the site, such as a sequel, whose name may extend this one's."""
    picture = writer.rng.choice(("<img src=x>", f"<div>{link('<img src=x>', OTHER_TOPIC)}</div>"))
    tiles = [("div", "<div>" + picture + "<div><div{l}>{label}</div><div{v}>{value}</div></div></div>")]
    markup, css = pair_markup(writer, tiles * (writer.rng.random() < 0.6)), writer.css("related", "box")
    heading = writer.heading(0.7).format(writer.label())
    chances = {writer.label(0.2): writer.rng.choice((0.1, 0.1, 0.3, 0.7)) for _ in range(writer.rng.randint(3, 9))}

    def block(draft: Draft) -> str:
        rng, rows = draft.rng, []
        for label in (label for label, chance in chances.items() if rng.random() < chance):
            names = [
                rng.choice(("", f"{draft.subject} ")) + writer.words(1, 4, rng) for _ in range(rng.choice((1, 1, 3)))
            ]
            draft.state(label, names)
            rows.append((label, ", ".join(link(name, OTHER_TOPIC) for name in names)))
        return f"<div{css}>{heading}{markup(rows)}</div>"

    return block


def header_row(writer: Writer) -> Block:
    kinds = ("number", "measure", "category", "date", "name")
    attributes = [Attribute(writer, writer.rng.choice(kinds)) for _ in range(writer.rng.randint(2, 7))]
    cell, grouped = writer.rng.choice(("th", "th", "td")), writer.rng.random() < 0.5
    classes = {attribute.label: writer.css() for attribute in attributes}

    def block(draft: Draft) -> str:
        rows = _stated(draft, attributes)
        labels = "".join(f"<{cell}{classes[label]}>{label}</{cell}>" for label, _ in rows)
        values = "".join(f"<td{classes[label]}>{value}</td>" for label, value in rows)
        pattern = "<thead><tr>{}</tr></thead><tbody><tr>{}</tr></tbody>" if grouped else "<tr>{}</tr><tr>{}</tr>"
        return f"<table>{pattern.format(labels, values)}</table>"

    return block


def byline(writer: Writer) -> Block:
    """A word and a name, as in "by Ann Lee", or a name and its role."""
    word = writer.words(1, 1).lower()[: writer.rng.randint(2, 7)]
    pattern = writer.rng.choice(
        ("<p>{0} {1}</p>", "<h3>{0} {1}</h3>", "<div><span>{0}</span> {1}</div>", "<p>{1} ({0})</p>")
    )

    def block(draft: Draft) -> str:
        name = writer.words(2, 3, draft.rng)
        draft.state(word, [name])
        return pattern.format(word, link(name))

    return block


def headed(writer: Writer) -> Block:
    """Headings, each over prose, a list or a roster."""
    heading, wrapped = writer.heading(0.7), writer.rng.random() < 0.6
    sections = [_section(writer, heading) for _ in range(writer.rng.choice((1, 1, 2, 4)))]
    return lambda draft: "".join(f"<div>{s(draft)}</div>" if wrapped else s(draft) for s in sections)


def tabbed(writer: Writer) -> Block:
    """A row of tabs, and then their panels, of which some hold facts and one holds the same words on every page."""
    rng, name, small_print = writer.rng, writer.words(1, 1).encode().hex(), writer.prose(2)
    attributes = [Attribute(writer, rng.choice(("paragraphs", "paragraphs", "phrases")), True) for _ in range(2)]
    tab = rng.choice(("<li><a href='#{}'>{}</a></li>", "<li><button aria-controls='{}'>{}</button></li>"))
    labels = [*(attribute.label for attribute in attributes), writer.furniture_label()]
    tabs = "".join(tab.format(f"{name}{n}", label) for n, label in enumerate(labels))
    row, panel = writer.css("nav", "tabs"), writer.css("panel")

    def block(draft: Draft) -> str:
        shown = [*(attribute.stated(draft) or "" for attribute in attributes), small_print]
        panels = "".join(f"<div id='{name}{n}'{panel}>{html}</div>" for n, html in enumerate(shown))
        return f"<ul{row}>{tabs}</ul><div>{panels}</div>"

    return block


def _section(writer: Writer, heading: str) -> Block:
    kinds = {
        "paragraphs": 3,
        "prose": 1,
        "tags": 3,
        "names": 3,
        "keywords": 2,
        "phrases": 3,
        "points": 2,
        "portions": 1,
        "entries": 0.7,
        "category": 1,
    }
    attribute = Attribute(writer, writer.rng.choices([*kinds], [*kinds.values()])[0], in_block=True)
    return lambda draft: "".join(heading.format(label) + shown for label, shown in _stated(draft, [attribute]))


def checklist(writer: Writer) -> Block:
    """A heading over those of a few stock features that the entity has, most of which most entities have."""
    label, heading = writer.label(0.8), writer.heading(0.5)
    chances = {writer.words(1, 3): writer.rng.uniform(0.3, 0.95) for _ in range(writer.rng.randint(3, 9))}

    def block(draft: Draft) -> str:
        features = [feature for feature, chance in chances.items() if draft.rng.random() < chance]
        draft.state(label, features)
        return f"{heading.format(label)}<ul>{''.join(f'<li>{feature}</li>' for feature in features)}</ul>"

    return block


def infobox(writer: Writer) -> Block:
    """One table with pairs, rows that head the pairs below them, and rows that head a list."""
    groups = [(writer.label(), [Attribute(writer) for _ in range(writer.rng.randint(2, 6))]) for _ in range(2)]
    heading = '<tr><th colspan="2">{}</th></tr><tr><td colspan="2">'
    lists = [_section(writer, heading) for _ in range(writer.rng.randint(1, 2))]

    def block(draft: Draft) -> str:
        html = ""
        for title, attributes in groups:
            html += f'<tr><th colspan="2">{title}</th></tr>'
            html += "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in _stated(draft, attributes))
        return f"<table>{html}{'</td></tr>'.join(section(draft) for section in lists)}</table>"

    return block
