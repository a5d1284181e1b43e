"""The ways in which made-up sites state facts."""

from collections.abc import Callable, Sequence

from openceres.lab.training.synthetic.writer import OTHER_TOPIC, Attribute, Block, Draft, Writer, link, with_inline_link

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
    ("div", "<div><label>{label}</label><span{v}>{value}</span></div>"),
    ("div", "<div><h4{l}>{label}</h4>{value}</div>"),
    ("div", "<h5{l}>{label}</h5><p{v}>{value}</p>"),
    ("div", "<p><b>{label}</b><br>{value}</p>"),
    ("p", "<b>{label}</b> {value}<br>"),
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
)
_FIGURE_LAYOUTS = (
    ("ul", "<li><b>{value}</b> <span{l}>{label}</span></li>"),
    ("div", "<div><div{v}>{value}</div><div{l}>{label}</div></div>"),
    ("div", "<a href='/x'><strong>{value}</strong> {label}</a>"),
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
    rows = []
    for attribute in attributes:
        if draft.rng.random() < attribute.presence:
            values = attribute.draw(draft.rng)
            if attribute.is_action:
                rows.append((attribute.label, link(values[0], f"/{draft.subject}/more")))
            else:
                draft.state(attribute.label, values)
                rows.append((attribute.label, attribute.html(values)))
    return rows


def pairs(writer: Writer) -> Block:
    """Labels with values, in one group or several, which may repeat their labels."""
    rng, markup, heading = writer.rng, pair_markup(writer), writer.heading(0.7)
    count = rng.choice((1, 1, 1, 2, 4))
    groups = [[writer.attribute() for _ in range(rng.choice((1, 2, 3, 5, 8, 14)))] for _ in range(count)]
    if count > 1 and rng.random() < 0.25:
        groups = [[writer.attribute(rng.choice(("number", "measure", "phrase"))) for _ in range(4)]] * count
    if rng.random() < 0.3:
        groups[0].append(writer.action())
    titles = [heading.format(writer.label()) if count > 1 or rng.random() < 0.5 else "" for _ in groups]
    return lambda draft: "".join(t + markup(_stated(draft, group)) for t, group in zip(titles, groups, strict=True))


def lone_pair(writer: Writer) -> Block:
    """A price or a date in a spot of its own."""
    attribute = writer.attribute(
        writer.rng.choice(("price", "measure", "date", "name", "names", "category", "tags", "keywords"))
    )
    pattern = writer.rng.choice(_LONE_LAYOUTS)
    return lambda draft: "".join(pattern.format(*row) for row in _stated(draft, [attribute]))


def figures(writer: Writer) -> Block:
    markup = pair_markup(writer, _FIGURE_LAYOUTS)
    attributes = [writer.attribute(writer.rng.choice(("number", "measure"))) for _ in range(writer.rng.randint(2, 5))]
    return lambda draft: markup(_stated(draft, attributes))


def captioned_figures(writer: Writer) -> Block:
    """A word and a number in one text, as in "4 bedrooms"."""
    rng, css = writer.rng, writer.css("stats", "box")
    attributes = [writer.attribute("number") for _ in range(rng.choice((1, 1, 1, 2, 3)))]
    text, tag = rng.choice(("{0} {1}", "{1} {0}", "({0} {1})")), rng.choice(("li", "p", "div"))
    return lambda draft: (
        f"<div{css}>{''.join(f'<{tag}>{text.format(*row)}</{tag}>' for row in _stated(draft, attributes))}</div>"
    )


def relations(writer: Writer) -> Block:
    """Labels that lead to other topics of the site, such as a sequel, whose name may extend this one's."""
    markup, css = pair_markup(writer), writer.css("related", "box")
    heading = writer.heading(0.7).format(writer.label())
    chances = {writer.label(): writer.rng.uniform(0.2, 0.8) for _ in range(writer.rng.randint(2, 6))}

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
    kinds = ("number", "measure", "category", "date")
    attributes = [writer.attribute(writer.rng.choice(kinds)) for _ in range(writer.rng.randint(2, 7))]
    cell = writer.rng.choice(("th", "th", "td"))

    def block(draft: Draft) -> str:
        rows = _stated(draft, attributes)
        labels, values = "".join(f"<{cell}>{a}</{cell}>" for a, _ in rows), "".join(f"<td>{b}</td>" for _, b in rows)
        return f"<table><tr>{labels}</tr><tr>{values}</tr></table>"

    return block


def byline(writer: Writer) -> Block:
    """A word and a name, as in "by Ann Lee", or a name and its role."""
    word, name = writer.words(1, 1).lower()[: writer.rng.randint(2, 7)], writer.attribute("name")
    pattern = writer.rng.choice(
        ("<p>{0} {1}</p>", "<h3>{0} {1}</h3>", "<div><span>{0}</span> {1}</div>", "<p>{1} ({0})</p>")
    )

    def block(draft: Draft) -> str:
        values = name.draw(draft.rng)
        draft.state(word, values)
        return pattern.format(word, link(values[0]))

    return block


def headed(writer: Writer) -> Block:
    """Headings, each over prose, a list or a roster."""
    heading, wrapped = writer.heading(0.7), writer.rng.random() < 0.6
    sections = [_section(writer, heading) for _ in range(writer.rng.choice((1, 1, 2, 4)))]
    return lambda draft: "".join(f"<div>{s(draft)}</div>" if wrapped else s(draft) for s in sections)


def linked_names(writer: Writer) -> Block:
    return _section(writer, writer.heading(0.5), writer.rng.choice(("names", "names", "keywords")))


def _section(writer: Writer, heading: str, kind: str = "") -> Block:
    rng, css = writer.rng, writer.css("text", "content", "features")
    kind = kind or rng.choice(
        ("prose", "prose", "tags", "tags", "tags", "names", "phrase", "points", "roster", "sites", "keywords")
    )
    attribute = writer.attribute({"roster": "names", "sites": "tags", "points": "prose"}.get(kind, kind))
    linked = rng.random() < {
        "tags": 0.3,
        "names": 0.85,
        "roster": 1.0,
        "sites": 1.0,
        "keywords": 1.0,
        "phrase": 0.15,
    }.get(kind, 0.0)
    picture, inline = rng.choice(("", "<img src='x'>")), rng.random() < 0.3
    hint = f"<div>{writer.prose(1)}</div>" if kind != "prose" and rng.random() < 0.15 else ""
    more = f"<div><b>{link(writer.cued(writer.words(2, 2), 0.9) + ' {}')}</b></div>" if rng.random() < 0.2 else ""
    dated = kind == "phrase" and not linked and rng.random() < 0.4
    tallied = kind == "keywords" and rng.random() < 0.3

    def block(draft: Draft) -> str:
        if draft.rng.random() > attribute.presence:
            return ""
        repeats = draft.rng.randint(1, 6) if kind in ("phrase", "points", "roster") else 1
        values = [value for _ in range(repeats) for value in attribute.draw(draft.rng)]
        if dated:
            values = [f"{value} ({draft.rng.randint(1950, 2020)})" for value in values]
        draft.state(attribute.label, values)
        shown = [
            link(value, "//other.example/" if kind == "sites" else "/x")
            if linked
            else with_inline_link(value)
            if attribute.marked_up or dated
            else value
            for value in values
        ]
        if tallied:
            shown = [f"{item} <span>({draft.rng.randint(1, 99)})</span>" for item in shown]
        if kind == "prose" or (inline and linked and kind != "roster"):
            body = f"<p{css}>{', '.join(shown)}</p>"
        elif kind == "roster":
            rows = (f"<tr><td>{picture}{n}</td><td><i>{writer.words(1, 2, draft.rng)}</i></td></tr>" for n in shown)
            body = f"<table{css}>{''.join(rows)}</table>"
        else:
            body = f"<ul{css}>{''.join(f'<li>{item}</li>' for item in shown)}</ul>"
        return heading.format(attribute.label) + hint + body + more.format(draft.rng.randint(10, 99))

    return block


def checklist(writer: Writer) -> Block:
    """A heading over those of a few stock features that the entity has, most of which most entities have."""
    label, heading = writer.label(), writer.heading(0.5)
    chances = {writer.words(1, 3): writer.rng.uniform(0.3, 0.95) for _ in range(writer.rng.randint(3, 9))}

    def block(draft: Draft) -> str:
        features = [feature for feature, chance in chances.items() if draft.rng.random() < chance]
        draft.state(label, features)
        return f"{heading.format(label)}<ul>{''.join(f'<li>{feature}</li>' for feature in features)}</ul>"

    return block


def infobox(writer: Writer) -> Block:
    """One table with pairs, rows that head the pairs below them, and rows that head a list."""
    groups = [(writer.label(), [writer.attribute() for _ in range(writer.rng.randint(2, 6))]) for _ in range(2)]
    heading = '<tr><th colspan="2">{}</th></tr><tr><td colspan="2">'
    lists = [_section(writer, heading) for _ in range(writer.rng.randint(1, 2))]

    def block(draft: Draft) -> str:
        html = ""
        for title, attributes in groups:
            html += f'<tr><th colspan="2">{title}</th></tr>'
            html += "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in _stated(draft, attributes))
        return f"<table>{html}{'</td></tr>'.join(section(draft) for section in lists)}</table>"

    return block
