"""Nonsense words, values and class names for a made-up site."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from openceres.extract.full.features.cues import CALLS, ELSEWHERE, READER

_SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvw" for vowel in ("a", "e", "i", "o", "u", "ar", "en")]
OTHER_TOPIC = "/topic/other"
_CASELESS = [chr(0x0628 + a) + chr(0x0641 + b) for a in range(18) for b in range(8)]


@dataclass
class Draft:
    """One page being written, and the facts that it states."""

    rng: Random
    subject: str
    facts: dict[str, list[str]] = field(default_factory=dict)

    def state(self, label: str, values: list[str]) -> None:
        self.facts.setdefault(label, []).extend(values)


Block = Callable[[Draft], str]


@dataclass(frozen=True)
class Attribute:
    label: str
    draw: Callable[[Random], list[str]]
    linked: bool
    presence: float
    marked_up: bool
    is_action: bool = False

    def html(self, values: list[str], separator: str = ", ") -> str:
        if self.marked_up and not self.linked:
            return with_inline_link(values[0])
        return separator.join(link(value) if self.linked else value for value in values)


def link(text: str, href: str = "/x") -> str:
    return f'<a href="{href}">{text}</a>'


def with_inline_link(text: str) -> str:
    words = text.split(" ")
    chosen = len(text) % len(words)
    return " ".join(link(word) if position == chosen else word for position, word in enumerate(words))


class Writer:
    """`rng` makes the choices that hold for the whole site. Text drawn from it is the template's."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self._syllables = _CASELESS if rng.random() < 0.15 else _SYLLABLES
        self._naming = rng.choice(("meaningful", "meaningful", "hashed", "none"))
        self._house_heading = self._new_heading()
        self._in_english = self._syllables is _SYLLABLES and rng.random() < 0.6

    def _new_heading(self) -> str:
        css, colon = self.css("title", "heading", "hd"), self.rng.choice(("", "", "", ":"))
        tag = self.rng.choice(("h2", "h2", "h3", "h3", "h4", "div", "strong", "span"))
        heading = f"<{tag}{css}>{{}}{colon}</{tag}>"
        return self.rng.choice((heading, heading, f"<div>{heading}</div>"))

    def heading(self, usual: float) -> str:
        """A heading's markup with `{}` for its text: the site's own with the chance `usual`, else a new one."""
        return self._house_heading if self.rng.random() < usual else self._new_heading()

    def words(self, low: int, high: int, rng: Random | None = None) -> str:
        rng = rng or self.rng
        made = ("".join(rng.choices(self._syllables, k=rng.randint(2, 3))) for _ in range(rng.randint(low, high)))
        return " ".join(made).capitalize()

    def prose(self, sentences: int, rng: Random | None = None) -> str:
        return " ".join(self.words(6, 16, rng) + "." for _ in range(sentences))

    def label(self) -> str:
        text = self.cued(self.words(1, self.rng.choice((1, 1, 2, 2, 3, 5))), 0.02)
        return self.rng.choices((text, text.lower(), f"{text} {self.rng.randint(2, 2020)}"), (20, 1, 1))[0]

    def furniture_label(self) -> str:
        return self.cued(self.label(), 0.7)

    def cued(self, text: str, chance: float) -> str:
        """On a site that stands for an English one, the text may get a word that is typical of furniture."""
        if not self._in_english or self.rng.random() > chance:
            return text
        word = self.rng.choice(self.rng.choice((CALLS, READER, ELSEWHERE, ELSEWHERE)))
        return f"{word} {text}".capitalize()

    def css(self, *names: str) -> str:
        """A class attribute, which some sites name for its purpose, some hash and some leave out."""
        if self._naming == "none":
            return ""
        telling = self._naming == "meaningful" and names and self.rng.random() < 0.7
        return f' class="{self.rng.choice(names) if telling else "".join(self.rng.choices("bcjkqxz", k=6))}"'

    def action(self) -> Attribute:
        """A label that leads to more on the topic and states nothing."""
        text = self.cued(self.words(2, 4), 0.9)
        return Attribute(self.label(), lambda _: [text], True, 1.0, False, is_action=True)

    def attribute(self, kind: str | None = None) -> Attribute:
        rng = self.rng
        unit, top = self.words(1, 1).lower()[:3], rng.choice((5, 100, 100_000))
        options = [self.words(1, rng.choice((1, 2, 4))) for _ in range(rng.choice((2, 4, 8, 20)))]
        fewest, most = rng.choice(((1, 3), (1, 5), (2, 8), (3, 3), (5, 5)))
        longest = rng.choice((8, 14, 25))
        bits = rng.choice((24, 48, 160))
        steepness = rng.choice((1, 1, 3))
        skew = [(rank + 1) ** -steepness for rank in range(len(options))]
        kinds: dict[str, Callable[[Random], list[str]]] = {
            "number": lambda r: [f"{r.randint(0, top):,}"],
            "measure": lambda r: [f"{r.randint(1, top)} {unit}"],
            "price": lambda r: [f"${r.randint(1, top)}.99"],
            "date": lambda r: [f"{r.choice(options)[:8]} {r.randint(1, 28)}, {r.randint(1950, 2020)}"],
            "code": lambda r: [f"{r.getrandbits(bits):x}"],
            "category": lambda r: r.choices(options, skew),
            "constant": lambda r: options[:1],
            "name": lambda r: [self.words(2, 3, r)],
            "phrase": lambda r: [self.words(2, 8, r) + r.choice(("", f" ({r.randint(1, top)})"))],
            "prose": lambda r: [self.prose(r.randint(1, 4), r)],
            "names": lambda r: [self.words(2, 3, r) for _ in range(r.randint(fewest, most))],
            "keywords": lambda r: [self.words(1, 2, r).lower() for _ in range(r.randint(3, longest))],
            "tags": lambda r: list(dict.fromkeys(r.choices(options, skew, k=r.randint(1, 7)))),
        }
        kind = kind or rng.choices(list(kinds), (3, 4, 1, 2, 1, 6, 1, 3, 1, 1, 1, 0.3, 1))[0]
        often_linked = kind in ("category", "name", "code", "constant", "phrase")
        linked = kind in ("names", "keywords", "tags") or (often_linked and rng.random() < 0.3)
        return Attribute(
            self.label(), kinds[kind], linked, rng.choice((1.0, 1.0, 1.0, 0.9, 0.6, 0.3, 0.08)), rng.random() < 0.2
        )
