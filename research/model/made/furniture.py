"""Blocks that say nothing about the topic, though many look as if they did."""

from research.model.made.facts import layout
from research.model.made.sheet import Block, Sheet
from research.model.made.style import Style, link, listed


def menu(style: Style) -> Block:
    links = [
        link(text, f"/{style.pick('c', 'category', 'page')}/{n}") for n, text in enumerate(style.phrases("menu", 3, 7))
    ]
    html = style.element("nav nav div", "nav", "menu", "navbar").format(
        style.pick(listed(links), listed(links), " ".join(links))
    )
    return lambda _: html


def directory(style: Style) -> Block:
    heading = style.heading()
    columns = (
        heading.format(own) + listed(list(map(link, style.phrases("menu", 2, 4))))
        for own in style.phrases("footer", 1, 2)
    )
    html = "".join(f"<div>{own}</div>" for own in columns)
    return lambda _: html


def promises(style: Style) -> Block:
    html = style.element("div", "usp", "notice", "banner").format(listed(style.phrases("promise", 1, 3), "p", "div"))
    return lambda _: html


def publisher(style: Style) -> Block:
    html = layout(style, True)(
        [(label, f"0{style.rng.randint(100, 999)} 4411") for label in style.phrases("publisher", 1, 3)]
    )
    return lambda _: html


def timing(style: Style) -> Block:
    labels, unit = style.phrases("server", 1, 3), style.pick("ms", " ms", " s", "")
    pattern, frame = (
        style.pick("{}: <strong>{}</strong> ", "{}: {} ", "{} {} | "),
        style.element("div p small", "debug", "info"),
    )
    lead = style.pick("", link(f"Powered by {style.phrase('network')}") + " ")
    return lambda sheet: frame.format(
        lead + "".join(pattern.format(own, f"{sheet.rng.randint(2, 400)}{unit}") for own in labels)
    )


def form(style: Style) -> Block:
    caption = style.pick("<label>{}</label>", "<label>{}:</label>", "<strong>{}</strong>", "<p>{}</p>", "<h4>{}</h4>")
    controls = (
        "<input>",
        "<select><option>S</select>",
        "<div><button>-</button><input value=1><button>+</button></div>",
    )
    rows = "".join(f"<div>{caption.format(own)}{style.pick(*controls)}</div>" for own in style.phrases("field", 1, 3))
    html = style.pick("<form>{}</form>", "{}").format(
        rows + f"<button>{style.phrase('buy')}</button>" * style.maybe(0.7)
    )
    return lambda _: html


def sharing(style: Style) -> Block:
    networks, frame = (
        style.phrases("network", 2, 4),
        style.element("p div", "share", "social").format(f"{style.phrase('share')}: {{}}"),
    )
    return lambda sheet: frame.format(
        " ".join(link(own, f"//{own}.example/{len(sheet.topic.name)}") for own in networks)
    )


def pointers(style: Style) -> Block:
    """Links to other things, to searches for the topic, or to the parts of its page."""
    kind, words = style.pick("others", "others", "searches", "parts"), style.phrases("section", 2, 4)
    heading = style.heading().format(style.phrase("related" if kind == "others" else "guide")) * style.maybe(0.8)

    def block(sheet: Sheet) -> str:
        links = {
            "others": [link(other.name, style.address(other)) for other in sheet.others[:3]],
            "searches": [link(f"{sheet.topic.name} {word.lower()}", "/search?q=1") for word in words],
            "parts": [link(f"<span>{n}</span> <span>{word}</span>", "#part") for n, word in enumerate(words, 1)],
        }
        return f"<div>{heading}{listed(links[kind])}</div>"

    return block


def pager(style: Style) -> Block:
    frame, wording = (
        style.element("div nav p", "pagination", "pager"),
        style.pick("{} results", "Showing 1-12 of {}", "Page 1 of {}"),
    )
    links = " ".join(link(own, "?page=2") for own in ("1", "2", "3", "Next"))
    return lambda sheet: frame.format(f"<span>{wording.format(sheet.rng.randint(9, 400))}</span> {links}")


def steps(style: Style) -> Block:
    """Running text whose bold words look like labels."""
    words, wording = (
        style.phrases("menu", 2, 4),
        style.pick("takes {} days", "is done in {} steps", "comes next, on page {}"),
    )
    return lambda sheet: listed(
        [f"<b>{sheet.topic.name} {word.lower()}</b> {wording.format(sheet.rng.randint(2, 9))}" for word in words]
    )
