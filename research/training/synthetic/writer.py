"""Nonsense words and class names for a made-up site."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from openceres.extract.template.wording import word_lists

OTHER_TOPIC = "/topic/other"
_SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvw" for vowel in ("a", "e", "i", "o", "u", "ar", "en")]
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


def link(text: str, href: str = "/x") -> str:
    return f'<a href="{href}">{text}</a>'


def listed(items: list[str]) -> str:
    return f"<ul>{''.join(f'<li>{item}</li>' for item in items)}</ul>"


class Writer:
    """`rng` makes the choices that hold for the whole site. Text drawn from it is the template's."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self._syllables = _CASELESS if rng.random() < 0.15 else _SYLLABLES
        self._naming = rng.choice(("meaningful", "meaningful", "hashed", "none"))
        # How often the vocabulary knows a word: never on a site that stands for one in another language.
        self._known = rng.choice((0, 0.5, 1, 1, 1))
        self.stated_labels: list[str] = []
        self._labels: set[str] = set()
        self._house_heading = self._new_heading()

    def _new_heading(self) -> str:
        rng = self.rng
        css, colon = self.css("title", "heading", "hd"), rng.choice(("", "", "", ":"))
        tag = rng.choice(("h2", "h2", "h2", "h3", "h3", "h3", "h4", "div", "div", "strong", "span"))
        text = rng.choices(("{}", "<span>{}</span>", link("{}")), (8, 2, 1))[0] + colon
        heading, control = f"<{tag}{css}>{text}</{tag}>", self.control()
        plain = (heading, heading, f"<div>{heading}</div>")
        controlled = (
            f"<{tag}{css}>{text} <span>{control}</span></{tag}>",
            f"<div>{heading} {control}</div>",
            f"<div>{control}{heading}</div>",
        )
        return rng.choice(controlled if rng.random() < 0.2 else plain)

    def heading(self, usual: float) -> str:
        """A heading's markup with `{}` for its text: the site's own with the chance `usual`, else a new one."""
        return self._house_heading if self.rng.random() < usual else self._new_heading()

    def words(self, low: int, high: int, rng: Random | None = None) -> str:
        rng = rng or self.rng
        made = ("".join(rng.choices(self._syllables, k=rng.randint(2, 3))) for _ in range(rng.randint(low, high)))
        return " ".join(made).capitalize()

    def prose(self, sentences: int, rng: Random | None = None) -> str:
        return " ".join(self.words(6, 16, rng) + "." for _ in range(sentences))

    def label(self, attribute: float = 0.6) -> str:
        rng = self.rng
        text = self.cued(self.words(1, rng.choice((1, 1, 1, 2, 2, 3, 5))), attribute, "attribute")
        text = self.cued(text, 0.04, keep=True)
        text = rng.choices((text, text.lower(), f"{text} {rng.randint(2, 2020)}"), (20, 2, 1))[0]
        if text.lower() in self._labels:
            return self.label(attribute)
        self._labels.add(text.lower())
        return text

    def furniture_label(self) -> str:
        return self.cued(self.label(0.15), 0.7, keep=self.rng.random() < 0.7)

    def cued(self, text: str, chance: float, role: str = "furniture", keep: bool = False) -> str:
        """A word of the vocabulary may take the place of the text's first, or with `keep` stand before it."""
        if self.rng.random() >= chance * self._known:
            return text
        return " ".join([self.rng.choice(word_lists()[role]["en"]).capitalize(), *text.split()[not keep :]])

    def control(self, href: str = "/x") -> str:
        """A link or button such as "See more"."""
        text, css = self.cued(self.words(1, 3), 0.85), self.css("more", "btn", "link")
        anchor = f'<a{css} href="{self.rng.choice((href, href, "#"))}">{text}</a>'
        return self.rng.choice((anchor, anchor, f"({anchor})", f"{anchor} »", f"<button{css}>{text}</button>"))

    def css(self, *names: str) -> str:
        """A class attribute, which some sites name for its purpose, some hash and some leave out."""
        if self._naming == "none":
            return ""
        telling = self._naming == "meaningful" and names and self.rng.random() < 0.7
        if self._naming == "meaningful" and self.rng.random() < 0.06:
            # A component library names an element for its looks, and not for what it holds.
            names, telling = ("btn", "widget", "menu-item", "nav-list", "form-group", "search-info", "banner"), True
        return f' class="{self.rng.choice(names) if telling else "".join(self.rng.choices("bcjkqxz", k=6))}"'
