"""The choices that hold for all pages of a made-up site."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import TypeVar

from research.model.made.sheet import Block
from research.model.made.topics import Material, Topic

T = TypeVar("T")

_LOOKS = "row col-md-6 mb-2 flex container clearfix text-sm grid card box inner content item block wrapper"


@cache
def _phrases() -> dict[str, list[str]]:
    stored = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
    return {use: [phrase.strip() for phrase in text.split("|")] for use, text in stored.items()}


def link(text: str, href: str = "/x") -> str:
    return f'<a href="{href}">{text}</a>'


def listed(items: Sequence[str], tag: str = "li", frame: str = "ul") -> str:
    return f"<{frame}>{''.join(f'<{tag}>{item}</{tag}>' for item in items)}</{frame}>"


class Style:
    """`topics` are those of the site's pages, and `materials` those of all sites."""

    def __init__(self, rng: Random, topics: Sequence[Topic], materials: Sequence[Material]) -> None:
        self.rng, self.topics, self.materials = rng, topics, materials
        self._naming = self.pick("meaningful", "meaningful", "meaningful", "looks", "hashed", "none", "none")
        self._links = rng.choice([own.links for own in materials if len(own.links) > 8] or [_phrases()["menu"]])
        self._heading = self._new_heading()
        self.path = self.pick("/p/", "/item/", "/", "/products/", "/view?id=")

    def pick(self, *choices: T) -> T:
        return self.rng.choice(choices)

    def maybe(self, chance: float) -> bool:
        return self.rng.random() < chance

    def phrase(self, use: str) -> str:
        return self.rng.choice(_phrases()[use])

    def phrases(self, use: str, fewest: int, most: int) -> list[str]:
        known = self._links if use == "menu" and self.maybe(0.7) else _phrases()[use]
        return self.rng.sample(known, min(self.rng.randint(fewest, most), len(known)))

    def css(self, *names: str) -> str:
        """A class attribute, which some sites name for its purpose, some for its looks and some leave out."""
        if self._naming == "none" or (not names and self.maybe(0.5)):
            return ""
        if self._naming == "hashed":
            return f' class="{"".join(self.rng.choices("bcjkqxz19", k=6))}"'
        is_telling = names and self._naming == "meaningful" and self.maybe(0.8)
        return f' class="{self.pick(*names if is_telling else _LOOKS.split())}"'

    def element(self, tags: str, *names: str) -> str:
        """One of the tags, with `{}` for its content."""
        tag = self.pick(*tags.split())
        return f"<{tag}{self.css(*names)}>{{}}</{tag}>"

    def heading(self) -> str:
        """With `{}` for its text."""
        return self._heading if self.maybe(0.7) else self._new_heading()

    def _new_heading(self) -> str:
        text = self.pick("{}", "{}", "{}", "{}", "<span>{}</span>", "{}:")
        heading = self.element("h2 h2 h2 h2 h3 h3 h3 h4 h5 div", "title", "heading", "section-title").format(text)
        return f"<div>{heading} {self.control()}</div>" if self.maybe(0.1) else heading

    def control(self, use: str = "more") -> str:
        text, css = self.phrase(use), self.css("more", "btn", "link")
        anchor = f'<a{css} href="{self.pick("/more", "/more", "#")}">{text}</a>'
        return self.pick(anchor, anchor, f"({anchor})", f"{anchor} »", f"<button{css}>{text}</button>")

    def boxed(self, blocks: Sequence[Block], *names: str, tags: str = "div div div section") -> Block:
        frame = self.element(tags, *names).format(self.pick("{}", "{}", self.element("div")))
        return lambda sheet: frame.format(html) if (html := "".join(block(sheet) for block in blocks)) else ""

    def address(self, topic: Topic) -> str:
        return f"{self.path}{sum(map(ord, topic.name))}"
