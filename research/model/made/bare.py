"""Blocks that state what has no label: the topic's name, its picture, its byline and the like."""

from random import Random

from openceres.extract.model.roles import Role
from research.model.made.facts import prose
from research.model.made.sheet import Block, Sheet
from research.model.made.style import Style, link, listed

CLASSES = {
    "description": ("description", "summary", "text", "content", "lead"),
    "author": ("author", "byline"),
    "brand": ("brand", "vendor"),
    "sku": ("sku", "product-code", "ref"),
    "address": ("address", "location"),
    "telephone": ("phone", "tel"),
    "date": ("date", "time", "meta"),
    "other": ("status", "badge", "subtitle", "meta", "kind", "info"),
}
_MONTHS = ("January", "March", "May", "July", "October", "December")


def day(rng: Random, form: int = 0) -> str:
    number, month, year = rng.randint(1, 28), rng.randint(1, 12), rng.randint(2009, 2026)
    name = _MONTHS[month % len(_MONTHS)]
    return (
        f"{number} {name} {year}",
        f"{name} {number}, {year}",
        f"{year}-{month:02}-{number:02}",
        f"{number}.{month}.{year}",
    )[form]


def subject(style: Style, logo: str) -> Block:
    """With what may be mistaken for it: a logo, a section, a badge or a banner."""
    section, badge = style.phrase("menu"), style.element("span small", "badge", "label", "tag")
    name = style.element("div span h2 h2 h3", "name", "title")
    pattern = style.pick(
        *[style.element("h1", "title", "name", "product-title").format("{0}")] * 10,
        *(f"<h1>{link(logo, '/')}</h1>{name.format('{0}')}", f"<h1>{logo}</h1>{name.format('{0}')}"),
        *(f"<h1>{section}</h1>{name.format('{0}')}", f"<h3>{section}</h3><h1>{{0}}</h1>", name.format("{0}")),
        *(f"<h1>{logo}</h1>", f"<p>{section.lower()} <span>{{0}}</span></p>"),
        *(f"<h1>{{0}} {badge.format('{1}')}</h1>", f"<h1>{badge.format('{1}')} <span>{{0}}</span></h1>"),
    )
    badges = style.phrases("badge", 2, 3)
    has_breaks = style.maybe(0.05)

    def block(sheet: Sheet) -> str:
        shown = f"{sheet.topic.name[:2]}<wbr>{sheet.topic.name[2:]}" if has_breaks else sheet.topic.name
        return pattern.format(sheet.marked(shown, Role.SUBJECT), sheet.doubtful(sheet.rng.choice(["", *badges])))

    return block


def value(style: Style, kind: str) -> Block:
    is_long = kind == "description"
    frame = style.element("div div p" if is_long else "div p span", *CLASSES[kind])
    lead = f"{style.phrase('by')} " * (kind == "author" and style.maybe(0.7))
    is_linked = kind in ("author", "brand") and (bool(lead) or style.maybe(0.6))
    joint, part = style.pick(" · ", " | ", " • ", " ", " ", "•"), style.element("span")

    def block(sheet: Sheet) -> str:
        texts = sheet.topic.bare.get(kind, [])[: 3 if kind in ("other", "author") else 1]
        texts = [
            prose(sheet, own, "<p" not in frame) if is_long else link(own, f"/{kind}") if is_linked else own
            for own in texts
        ]
        shown = [sheet.bare(own, kind) for own in texts]
        return frame.format(lead + joint.join(map(part.format, shown) if joint == " " else shown)) if texts else ""

    return block


def line(style: Style) -> Block:
    """Several short values in one text, such as a year, a sort and a length."""
    sorts, unit, joint = (
        style.phrases("menu", 3, 6),
        style.pick("min", "kg", "min read", "pages"),
        style.pick(" · ", " | ", " / ", " – ", "•"),
    )
    frame, order = (
        style.element("p div", "info", "meta", "subtitle", "date"),
        style.rng.sample(range(5), style.pick(1, 2, 3, 3)),
    )
    tail, form = style.pick("", "", "", joint + style.phrase("share")), style.rng.randrange(4)

    def block(sheet: Sheet) -> str:
        rng, year = sheet.rng, sheet.rng.randint(1950, 2020)
        texts = str(year), rng.choice(sorts), f"{rng.randint(2, 140)} {unit}", f"{year} – {year + 5}", day(rng, form)
        return frame.format(joint.join(sheet.bare(texts[n], "date" if n == 4 else "other") for n in order) + tail)

    return block


def dates(style: Style) -> Block:
    uses = style.pick([""], [""], ["published"], ["modified"], ["published", "modified"])
    wordings, form = [style.phrase(use) if use else "{}" for use in uses], style.rng.randrange(4)
    frame, time = style.element("p div", "date", "meta", "byline"), style.pick("{}", "<time>{}</time>")
    time += style.pick("", "", "", "", " | 14:05", " · 9:30", ", 18:40")
    return lambda sheet: "".join(
        frame.format(sheet.bare(wording.format(time.format(day(sheet.rng, form))), f"date{use.title()}"))
        for use, wording in zip(uses, wordings, strict=True)
    )


def rating(style: Style) -> Block:
    score, count = (
        style.element("span", "rating", "score", "stars"),
        style.pick(link("{}", "#reviews"), style.element("span", "count")),
    )
    frame, wordings = style.element("div", "rating", "reviews"), (style.phrase("rating"), style.phrase("count"))
    return lambda sheet: frame.format(
        score.format(sheet.bare(wordings[0].format(sheet.rng.randint(25, 50) / 10), "ratingValue"))
        + count.format(sheet.bare(wordings[1].format(sheet.rng.randint(2, 900)), "ratingCount"))
    )


def picture(style: Style) -> Block:
    frame, has_alt, thumbnails = (
        style.element("div figure", "gallery", "photo", "cover"),
        style.maybe(0.6),
        style.pick(0, 0, 3),
    )
    return lambda sheet: frame.format(
        sheet.picture(Role.BARE, alt=sheet.topic.name * has_alt) + listed([sheet.picture() for _ in range(thumbnails)])
    )


def trail(style: Style) -> Block:
    """Its steps are categories, but for the first and the topic itself."""
    frame = style.element("nav div p", "breadcrumb", "breadcrumbs", "crumbs", "path")
    home, lead = link(style.pick("Home", "Home", "Start", "Início"), "/"), style.pick("", "", "", style.phrase("here"))
    joint, ends_in_name, sections = (
        style.pick(" › ", " &gt; ", " / ", "li"),
        style.maybe(0.7),
        style.phrases("menu", 2, 4),
    )

    def block(sheet: Sheet) -> str:
        names = sheet.topic.bare.get("category", [sheet.rng.choice(sections)])[:3]
        steps = [home, *(sheet.bare(link(name, f"/c/{len(name)}"), "category") for name in names)]
        steps += [sheet.topic.name] * ends_in_name
        return frame.format(f"{lead} " + (listed(steps, "li", "ol") if joint == "li" else joint.join(steps)))

    return block
