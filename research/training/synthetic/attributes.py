"""The attributes of a made-up site: their values, and the markup and clutter that those are shown with."""

import re
from collections.abc import Callable
from random import Random

from openceres.extract.template.wording import wording
from research.training.synthetic.writer import Draft, Writer, link, listed

# How often each kind of attribute is drawn.
_KINDS = {
    **{"number": 3, "measure": 4, "price": 1.5, "date": 2, "code": 1, "category": 6, "constant": 1.5, "name": 3},
    **{"phrase": 1, "prose": 1, "address": 0.4, "flag": 0.5, "names": 1.2, "keywords": 0.3, "tags": 1.2},
    **{"phrases": 0.5, "measures": 0.4, "points": 0, "portions": 0, "entries": 0, "paragraphs": 0},
}
_LISTS = ("names", "keywords", "tags", "phrases", "measures", "points", "portions", "entries")
_TAG = re.compile(r"<[^>]*>")


class Attribute:
    """`in_block` where the values stand under a heading, and not in a line or cell."""

    def __init__(self, writer: Writer, kind: str | None = None, in_block: bool = False) -> None:
        rng = writer.rng
        self._writer = writer
        self.kind = kind = kind or rng.choices(list(_KINDS), list(_KINDS.values()))[0]
        self.label = writer.label(0.8 if in_block else 0.6)
        if kind == "paragraphs":
            self.label = writer.cued(self.label, 0.7, "prose")
        self.presence = rng.choice((1.0, 1.0, 1.0, 0.9, 0.6, 0.3, 0.08))
        often = {"names": 0.85, "keywords": 0.9, "tags": 0.6, "category": 0.3, "name": 0.4, "constant": 0.3}
        self._linked = rng.random() < often.get(kind, 0.15 if kind in ("code", "phrase", "phrases") else 0)
        self._marked_up = rng.random() < 0.4
        self._draw = self._drawer()
        self._arrange = self._arranger(in_block)
        self._dress = rng.choices(*zip(*self._dresses(in_block).items(), strict=True))[0]
        self._absence = rng.choice((0.2, 0.5, 0.7, 1)) if rng.random() < (0.2 if in_block else 0.12) else 0
        stock = writer.cued(writer.words(*((3, 12) if in_block else (2, 4))), 0.95, "absence")
        stock += f" {self.label.lower()}" * (wording(stock).absence > 0 and rng.random() < 0.4)
        self._placeholder = rng.choice((stock, f"{stock}.", f"<i>{stock}</i>", f"{stock}, {writer.control()}."))

    def values(self, rng: Random) -> list[str]:
        """As markup."""
        return [link(value) if self._linked else value for value in dict.fromkeys(self._draw(rng))]

    def shown(self, rng: Random) -> str:
        return self._arrange(self.values(rng))

    def stated(self, draft: Draft) -> str | None:
        """The markup of the page's values, which are noted as its facts. None where the page lacks the attribute."""
        if draft.rng.random() > self.presence:
            return None
        if draft.rng.random() < self._absence:
            return self._placeholder
        values = self.values(draft.rng)
        draft.state(self.label, [_TAG.sub("", value) for value in values])
        return str(self._dress).format(self._arrange(values), draft.rng.randint(10, 99))

    def _drawer(self) -> Callable[[Random], list[str]]:
        writer, rng, words = self._writer, self._writer.rng, self._writer.words
        unit, top = words(1, 1).lower()[: rng.choice((2, 3, 7))], rng.choice((5, 100, 100_000))
        options = [words(1, rng.choice((1, 2, 4))) for _ in range(rng.choice((2, 4, 8, 20)))]
        fewest, most = rng.choice(((1, 3), (1, 5), (2, 8), (3, 3), (5, 5), (3, 14)))
        bits, steepness = rng.choice((24, 48, 160)), rng.choice((1, 1, 3))
        skew = [(rank + 1) ** -steepness for rank in range(len(options))]
        measure = rng.choice(
            (
                *("{0} {1}", "{0} {1}", "{0} {1} ({2})"),
                *("<span>{0}</span> {1}", "<b>{0}</b> <span>{1}</span>", "<span>{0}</span><small>{1}</small>"),
                *("<span>{0} {1}</span> <span>({2} {1})</span>", "<span>{0}</span>/<span>{2}</span>"),
                *("<span>{0}</span> <span>{1}</span> <span>({2})</span>", "<span>{0} {1}</span> <i>(2020 {1})</i>"),
            )
        )
        price = rng.choice(
            ("${}.99", "${}.99", "<span>$</span>{}.99", "<span>{}</span> €", f"<b>${{}}</b> {unit} {unit}")
        )
        flags = rng.choice((("✓", "✗"), ("<span>✔</span>", "<span>✖</span>")))
        bulleted = rng.choice((0, 0.3, 0.9)) * (wording(self.label).prose > 0)

        def amount(r: Random) -> str:
            return measure.format(r.randint(1, top), unit, r.randint(1990, 2020))

        def phrase(r: Random) -> str:
            return self._with_markup(words(2, 8, r), r) + (f" ({r.randint(1950, 2020)})" if top > 100 else "")

        def portion(r: Random) -> str:
            parts = (r.randint(1, 3), r.choice(options).lower(), words(1, 3, r).lower(), words(1, 2, r).lower())
            shown = [f"<span class={name}>{part}</span>" for name, part in zip("nuwx", parts, strict=True)]
            return " ".join(shown[: r.choice((1, 2, 2))] + shown[2:3]) + f", {shown[3]}" * (r.random() < 0.3)

        def prose(r: Random, sentences: int) -> str:
            return " ".join(self._with_markup(writer.prose(1, r)[:-1], r) + "." for _ in range(r.randint(1, sentences)))

        def some(one: Callable[[Random], str]) -> Callable[[Random], list[str]]:
            return lambda r: [one(r) for _ in range(r.randint(fewest, most))]

        def paragraphs(r: Random) -> list[str]:
            parts = [f"<p>{prose(r, 4)}</p>" for _ in range(r.randint(1, 4))]
            parts = parts[: r.randint(0, 2)] if (has_list := r.random() < bulleted) else parts
            parts.insert(r.randint(1, 4), listed([phrase(r) for _ in range(r.randint(2, 7))]) * has_list)
            parts.insert(r.randint(0, 1), f"<p><b>{options[0]}</b></p>" * (r.random() < bulleted / 2))
            return [" ".join(parts)]

        kinds: dict[str, Callable[[Random], list[str]]] = {
            "number": lambda r: [f"{r.randint(0, top):,}"],
            "measure": lambda r: [amount(r)],
            "price": lambda r: [price.format(r.randint(1, top))],
            "date": lambda r: [f"{r.choice(options)[:8]} {r.randint(1, 28)}, {r.randint(1950, 2020)}"],
            "code": lambda r: [f"{r.getrandbits(bits):x}"],
            "category": lambda r: r.choices(options, skew),
            "constant": lambda r: options[:1],
            "flag": lambda r: [r.choice(flags)],
            "name": lambda r: [words(2, 3, r)],
            "phrase": lambda r: [phrase(r)],
            "prose": lambda r: [prose(r, 4)],
            "address": lambda r: [f"{r.randint(1, 99)} {words(2, 2, r)} <br>{words(1, 1, r)}, {r.randint(1000, 9999)}"],
            "paragraphs": paragraphs,
            "names": some(lambda r: words(2, 3, r)),
            "keywords": some(lambda r: words(1, 2, r).lower()),
            "tags": some(lambda r: r.choices(options, skew)[0]),
            "phrases": some(phrase),
            "measures": some(amount),
            "portions": some(portion),
            "entries": some(lambda r: f"{words(2, 14, r)} <br>{r.randint(1950, 2020)} {words(0, 3, r)}"),
            "points": some(lambda r: prose(r, 2)),
        }
        return kinds[self.kind]

    def _with_markup(self, text: str, rng: Random) -> str:
        words = text.split(" ")
        for position in range(len(words)) if self._marked_up and not self._linked else ():
            if rng.random() < 0.2:
                words[position] = rng.choice((link("{}"), link("{}"), "<b>{}</b>", "<i>{}</i>")).format(words[position])
        return " ".join(words)

    def _arranger(self, in_block: bool) -> Callable[[list[str]], str]:
        """How the values of a list follow each other."""
        writer, rng = self._writer, self._writer.rng
        css, conjunction = writer.css("item", "tag"), writer.words(1, 1).lower()[:3]
        if self.kind not in _LISTS:
            wrapper = rng.choice(("<p>{}</p>", "<div>{}</div>", "<div><p>{}</p></div>")) if in_block else "{}"
            return lambda values: ("<div>{}</div>" if self.kind == "paragraphs" else wrapper).format(values[0])
        # The wrapper, an item, and what stands between two. `{1}` is the item's number, and `{2}` a remark on it.
        bulleted = [("<ul>{}</ul>", "<li>{0}</li>", "")] * 3 + [
            ("<ol>{}</ol>", f"<li><div{css}>{{0}}</div></li>", ""),
            ("<ul>{}</ul>", "<li><span>{1}.</span> <span>{0}</span></li>", ""),
        ]
        stacked = [("<div>{}</div>", f"<div{css}>{{0}}</div>", ""), ("<div>{}</div>", "{0}", "<br>")] * 2
        chips = [("<div>{}</div>", f"<span{css}>{{0}}</span>", " ")]
        inline = [("<span>{}</span>", "{0}", mark) for mark in (", ", ", ", ", ", " | ", " ", " · ", " / ", " &gt; ")]
        inline += [("<span>{}</span>", f"{{0}} ({conjunction}{conjunction})", ", ")]
        rosters = [
            ("<table>{}</table>", "<tr><td><img src=x></td><td>{0}</td><td><i>{2}</i></td></tr>", ""),
            ("<div>{}</div>", "<div><img src=x><div>{0}</div><small>{2}</small></div>", ""),
            ("<ul>{}</ul>", "<li>{0} <span>({1})</span></li>", ""),
        ]
        layouts = bulleted if self.kind in ("points", "portions", "entries") else bulleted + stacked
        if self.kind in ("names", "keywords", "tags"):
            layouts = layouts + chips + (inline * (1 if in_block else 3) if self._linked else [])
            layouts += rosters * (in_block and self._linked)
        wrapper, item, between = rng.choice(layouts)
        last = f" {conjunction} " if between == ", " and rng.random() < 0.5 else between

        def arrange(values: list[str]) -> str:
            items = [item.format(value, n, writer.words(1, 2)) for n, value in enumerate(values, 1)]
            return wrapper.format(last.join(filter(None, (between.join(items[:-1]), items[-1]))))

        return arrange

    def _dresses(self, in_block: bool) -> dict[str, float]:
        """What the template puts around the values, and how often. `{1}` is a figure that differs between pages."""
        writer = self._writer
        control, note = writer.control(), writer.cued(writer.words(4, 10), 0.5)
        counted = link(writer.cued(writer.words(2, 2), 0.9) + " {1}")
        if in_block:
            return {
                **{"{0}": 10, f"<div>{note}.</div>{{0}}": 1, f"{{0}}<div>{control}</div>": 2},
                **{f"{{0}}<p><b>{counted}</b></p>": 1, f"{{0}}<small>{note}.</small>": 1},
            }
        return {
            **{"{0}": 40, f"{{0}} {control}": 3, f"{{0}} | {control}": 1, f"{{0}} {counted}": 1},
            f"{{0}}<br><small>{{1}}</small> {control}": 0.5,
            **{f"<b>{{0}}</b> <span>{note.lower()}.</span> {control}": 1, f"{{0}}<div><small>{note}</small></div>": 1},
            **{f"<span{writer.css('tooltip')}>{note} {note}.</span><div>{{0}}</div>": 0.5},
        }
