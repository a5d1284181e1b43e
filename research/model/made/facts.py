"""Blocks that state a topic's labelled facts."""

from collections.abc import Callable, Sequence

from openceres.extract.model.roles import Role
from research.model.made.sheet import Block, Sheet
from research.model.made.style import Style, link, listed

# Writes a label's values, given its number.
Values = Callable[[Sheet, Sequence[str], int], str]
# The HTML of each label and of its values.
Layout = Callable[[Sequence[tuple[str, str]]], str]

_LONG = 90
# Markup for a value, or for its start and its end. What stands before a caret is no part of it.
_DRESSES = (
    *("{1}<b>{2}</b>", "<b>{1}</b>{2}", "<span>{1}</span><span>{2}</span>", "{1}<i>{2}</i> <b>each</b>wise"),
    *("<ruby>{1}<rt>yomi</rt></ruby>{2}", "<ruby>{1}<rp>(</rp><rt>a</rt><rp>)</rp></ruby> <ruby>{2}<rt>b</rt></ruby>"),
    *("<ruby>{1}<rt>yomi</rt></ruby>{2}", '<img src="/s.svg" alt="{0}">', '<span aria-label="{0}"><i></i></span>'),
    *('<input readonly value="{0}">', '<input disabled value="{0}">', "<time>{0}</time>", "<code>{0}</code>"),
    *(
        "<span hidden>{1}</span>^{0}",
        "<s>{1}</s> ^<b>{0}</b>",
        "<del>{1}</del> ^{0}",
        '<span style="display:none">{0}</span>^{0}',
    ),
    '{1}<span aria-hidden="true">{2}</span><span class="sr-only">{2}</span> in all',
    "{0}, as is told at length in <a href='/diary'>our diary</a>.",
)


def layout(style: Style, colon: bool | None = None) -> Layout:
    key, value, row = (
        style.css(*names) for names in (("label", "key", "name", "term"), ("value", "data"), ("row", "field", "spec"))
    )
    mark = ":" if (style.maybe(0.4) if colon is None else colon) else ""
    bold = style.pick("b", "strong", "span", "label", "em")
    frame, pattern = style.pick(
        *[("table", f"<tr><th>{{}}{mark}</th><td>{{}}</td></tr>")] * 3,
        ("table", f"<tr><td{key}>{{}}{mark}</td><td{value}>{{}}</td></tr>"),
        ("table", f"<tr><td>{{}}{mark}</td><td>{{}}</td></tr>"),
        ("table", "<tr><td>{}</td><td>{}</td></tr>"),
        ("table", "<tr><td>{}</td><td>:</td><td>{}</td></tr>"),
        *[("dl", f"<dt>{{}}{mark}</dt><dd>{{}}</dd>")] * 2,
        ("dl", f"<div{row}><dt>{{}}{mark}</dt><dd>{{}}</dd></div>"),
        ("ul", "<li>{}: {}</li>"),
        ("ul", f"<li><{bold}{key}>{{}}</{bold}>: {{}}</li>"),
        ("ul", f"<li><{bold}{key}>{{}}{mark}</{bold}> <span{value}>{{}}</span></li>"),
        ("div", f"<p><{bold}>{{}}:</{bold}> {{}}</p>"),
        ("div", f"<{bold}>{{}}:</{bold}> {{}}<br>"),
        ("div", style.pick("{}: {}<br>", "<span>{}: {}</span> ")),
        ("p", style.pick("{}: {} | ", "{}: {} · ", "{}: {}<br>")),
        ("div", f"<div{row}><{bold}{key}>{{}}{mark}</{bold}> {{}}</div>"),
        ("div", f"<div{row}><span{key}>{{}}{mark}</span><span{value}>{{}}</span></div>"),
        *[("div", f"<div{row}><div{key}>{{}}{mark}</div><div{value}>{{}}</div></div>")] * 2,
        ("div", f"<div{key}>{{}}{mark}</div><div{value}>{{}}</div>"),
        ("div", style.pick("<h4>{}</h4><div>{}</div>", "<h5>{}</h5><p>{}</p>", "<div><h3>{}</h3><div>{}</div></div>")),
    )
    outer, is_double = style.element(frame, "specs", "details", "info", "attributes", "meta"), style.maybe(0.2)

    def write(rows: Sequence[tuple[str, str]]) -> str:
        lines = [pattern.format(*own) for own in rows]
        if is_double:
            lines = ["".join(lines[n : n + 2]).replace("</tr><tr>", "") for n in range(0, len(lines), 2)]
        return outer.format("".join(lines)) if rows else ""

    return write


def values(style: Style, label: str, may_be_block: bool = True) -> Values:
    """A list is shown as one, and a long text in paragraphs."""
    samples = [topic.facts[label] for topic in style.topics if label in topic.facts]
    is_list, is_long = any(len(own) > 1 for own in samples), any(len(own[0]) > _LONG for own in samples)
    is_linked = not is_long and style.maybe(0.6 if is_list else 0.12)
    joints = (
        [", ", ", ", " ", " / ", " and ", style.pick(" und ", " et ", " y ", " e ", " и ", "、"), "<br>"]
        if is_linked
        else ["<br>", "<br>", "span"]
    )
    joint = style.pick(*joints, *(("li", "li", "div") if may_be_block else ()))
    chip, tail = style.element("span", "tag", "chip", "badge"), style.control() if style.maybe(0.1) else ""
    is_counted, has_unit = is_linked and is_list and style.maybe(0.15), style.maybe(0.3)
    dress, is_noted = style.pick(*_DRESSES) if style.maybe(0.35) else "{0}", is_linked and style.maybe(0.15)
    measure = style.pick("<span>{}</span> <span>{}</span>", "<span><span>{}</span> <i>{}</i></span>", "<b>{}</b> {}")

    def write(sheet: Sheet, texts: Sequence[str], number: int) -> str:
        if not is_list:
            figure, _, unit = texts[0].partition(" ")
            text = measure.format(figure, unit) if has_unit and figure[:1].isdigit() else texts[0]
            text = prose(sheet, texts[0], may_be_block) if is_long else text
            if is_linked or is_long or dress == "{0}":
                return f"{sheet.value(link(text, f'/find/{len(text)}') if is_linked else text, number)} {tail}"
            return _dressed(sheet, dress, texts[0], number)
        shown = [sheet.value(link(text, f"/tag/{len(text)}") if is_linked else text, number) for text in texts]
        shown = [f"{own} <span>({sheet.rng.randint(1, 90)})</span>" if is_counted else own for own in shown]
        shown = [f"{own} {sheet.doubtful('(part)')}" if is_noted and sheet.rng.random() < 0.5 else own for own in shown]
        if joint in ("li", "div"):
            return listed(shown, joint, "ul" if joint == "li" else "div") + tail
        return (" ".join(map(chip.format, shown)) if joint == "span" else joint.join(shown)) + f" {tail}"

    return write


def _dressed(sheet: Sheet, dress: str, text: str, label: int) -> str:
    unseen, _, shown = dress.rpartition("^")
    start, space, end = text.rpartition(" ")
    start, end = (start + space, end) if space else (text[: len(text) // 2], text[len(text) // 2 :])
    if "&" in text:
        return sheet.value(text, label)
    return unseen.format(text, sheet.rng.randint(1, 9999)) + sheet.value(shown.format(text, start, end), label)


def prose(sheet: Sheet, text: str, may_be_block: bool = True) -> str:
    """With paragraphs, links and stressed words, none of which ends the value."""
    words = text.split(" ")
    if len(words) > 8 and sheet.rng.random() < 0.4:
        at = sheet.rng.choice((sheet.rng.randrange(len(words)), sheet.rng.randrange(len(words)), -1))
        words[at] = sheet.rng.choice((link("{}", "/wiki"), "<b>{}</b>", "<em>{}</em>")).format(words[at])
    whole = " ".join(words)
    first, stop, rest = whole.partition(". ") if sheet.rng.random() < 0.5 else whole.rpartition(". ")
    rest = (
        rest
        if sheet.rng.random() < 0.6 or "<" in rest
        else f"{' '.join(rest.split()[:3])} {sheet.rng.randint(2, 9)} days."
    )
    if not (first and stop) or sheet.rng.random() < 0.3:
        return whole
    return f"<p>{first}.</p><p>{rest}</p>" if may_be_block else f"{first}.<br>{rest}"


def pairs(style: Style, labels: Sequence[str]) -> Block:
    write, writers = layout(style), {label: values(style, label, style.maybe(0.3)) for label in labels}
    absent = style.pick("", "", style.phrase("absent"), style.phrase("absent"), "-")
    icons = {label for label in labels if style.maybe(0.4)} if style.maybe(0.08) else set()
    icon = style.pick('<i class="icon" title="{}"></i>', '<img src="/i.svg" alt="{}">', '<span aria-label="{}"></span>')
    heading = style.heading().replace("{}", "{0}") if style.maybe(0.35) else ""
    title, extra = style.phrase("section"), (style.phrase("guide"), style.control()) if style.maybe(0.1) else None

    def block(sheet: Sheet) -> str:
        rows = []
        for label in labels:
            shown = icon.format(label) if label in icons else label
            if label in sheet.topic.facts and not (absent and sheet.rng.random() < 0.2):
                html, number = sheet.label(shown)
                rows.append((html, writers[label](sheet, sheet.topic.facts[label], number)))
            elif absent:
                rows.append((sheet.doubtful(shown), absent))
        return (
            heading.format(sheet.marked(title, Role.HEADING)) + write([*rows, *filter(None, [extra])]) if rows else ""
        )

    return block


def headed(style: Style, labels: Sequence[str]) -> Block:
    """Each label is a heading, a tab, or the handle of a panel or a menu."""
    writers = {label: values(style, label) for label in labels}
    body, options = (
        style.element("div div div p", "content", "text", "body"),
        listed(list(map(link, style.phrases("option", 2, 4)))),
    )
    pattern = style.pick(
        *[style.heading() + body] * 3,
        *[style.element("div section").format(style.heading() + body)] * 4,
        f"<details><summary>{{}}</summary>{body}</details>",
        f"<div><button{style.css('accordion', 'toggle')}>{{}}</button>{body}</div>",
        f'<div><div class="dropdown"><a><b>{{}}</b></a><div class="menu">{options}</div></div>{body}</div>',
        *["tabs"] * 2 * (len(labels) > 1),
    )
    tab = style.pick('<button role="tab" aria-controls="t{}">{}</button>', '<li><a href="#t{}">{}</a></li>')
    panel = f'<div id="t{{}}"{style.css("tab-pane", "panel")}{style.pick("", " role=tabpanel")}>{{}}</div>'

    def block(sheet: Sheet) -> str:
        rows = []
        for label in labels:
            if texts := sheet.topic.facts.get(label):
                html, number = sheet.label(label)
                rows.append((html, writers[label](sheet, texts, number)))
        if pattern != "tabs":
            return "".join(pattern.format(*row) for row in rows)
        tabs = "".join(tab.format(n, html) for n, (html, _) in enumerate(rows))
        return f"<ul>{tabs}</ul>" + "".join(panel.format(n, html) for n, (_, html) in enumerate(rows))

    return block


def header_row(style: Style, labels: Sequence[str], is_comparison: bool) -> Block:
    """Labels over one row of values. In a comparison, the other rows or columns are about other things."""
    is_turned, cell = style.maybe(0.6), style.pick("th", "th", "td")
    is_linked = style.maybe(0.5)
    heading, corner = style.heading().format(style.phrase("compare")), style.pick("", style.phrase("name"))

    def block(sheet: Sheet) -> str:
        marked = {label: sheet.label(label) for label in labels[:5] if label in sheet.topic.facts}
        lines = [[html for html, _ in marked.values()]]
        lines.append([sheet.value(sheet.topic.facts[label][0], number) for label, (_, number) in marked.items()])
        if is_comparison:
            lines = [[corner, *lines[0]], [sheet.topic.name, *lines[1]]]
            for other in sheet.others[:2]:
                name = link(other.name, style.address(other)) if is_linked else other.name
                lines.append([name, *(other.facts.get(label, ["-"])[0] for label in marked)])
            lines = list(map(list, zip(*lines, strict=True))) if is_turned else lines
        rows = "".join(listed(line, "td" if n else cell, "tr") for n, line in enumerate(lines))
        return f"{heading * is_comparison}<table>{rows}</table>" if len(marked) > 1 else ""

    return block


def figures(style: Style) -> Block:
    """Counts whose captions stand after them."""
    captions = style.phrases("caption", 2, 4)
    tile = style.pick(
        "<b>{0}</b> <span>{1}</span>", "<div>{0}</div><div>{1}</div>", "{0} {1}", "{0} <span>{1}</span>", "{1} {0}"
    )
    captions = [own.lower() for own in captions] if style.maybe(0.3) else captions
    tiles = [style.pick("{0} {1}", "{1} {0}") if "<" not in tile else tile for _ in captions]
    outer, inner = style.pick(("div", "div"), ("ul", "li"))
    box, frame, most = (
        style.element(inner, "stat", "figure", "count"),
        style.element(outer, "stats", "summary"),
        style.pick(9, 400),
    )

    def block(sheet: Sheet) -> str:
        labels = map(sheet.label, captions)
        return frame.format(
            "".join(
                box.format(tile.format(sheet.value(str(sheet.rng.randint(1, most)), n), html))
                for tile, (html, n) in zip(tiles, labels, strict=True)
            )
        )

    return block


def address(style: Style) -> Block:
    """Its lines are one value."""
    write, label, streets, towns = (
        layout(style),
        style.phrase("address"),
        style.phrases("street", 3, 9),
        style.phrases("town", 3, 9),
    )
    pattern = style.pick("{} {}<br>{} {}", "{1} {0}<br>{3} {2}", "<span>{} {}</span>, <span>{}</span> <span>{}</span>")
    code, other = style.pick("LS{}", "{}041", "{} 4AB"), style.phrase("caption")

    def block(sheet: Sheet) -> str:
        rng, (html, number), (first, before) = sheet.rng, sheet.label(label), sheet.label(other)
        lines = pattern.format(
            rng.randint(1, 99), rng.choice(streets), rng.choice(towns), code.format(rng.randint(1, 99))
        )
        return write([(first, sheet.value(str(rng.randint(1, 99)), before)), (html, sheet.value(lines, number))])

    return block
