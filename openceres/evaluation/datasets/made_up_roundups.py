"""Generated pages that teach the list models the layouts that the labelled pages lack.

The labelled round-ups are long, English and from large templates. These are short and plain, and half of them are in
a made-up language, so that no cue word helps. They are for training only: no reported score includes them.
"""

import json
import re
from collections.abc import Iterator
from random import Random
from typing import Any

from openceres.evaluation.datasets.roundups import locate_items
from openceres.extract.roundups.items import LabelledPage
from openceres.page.document import parse_page

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_NAME_FORMS = (
    *["<h2>{}</h2>"] * 4,
    *["<h3>{}</h3>"] * 3,
    "<h4>{}</h4>",
    "<p><strong>{}</strong></p>",
    "<b>{}</b><br>",
    '<div class="title">{}</div>',
    '<p class="name">{}</p>',
    '<div class="k">{}</div>',
    "run-in",
    "run-in",
)
_PARAGRAPH_FORMS = (*["<p>{}</p>"] * 4, "<div>{}</div>", '<div class="text">{}</div>', "{}<br><br>")
_WRAPPERS = (*["{}"] * 3, '<div class="product">{}</div>', "<section>{}</section>", "<div>{}</div>", "<li>{}</li>")
_TARGETS = ("https://shop.example/{}", "https://{}.example/", "/go/{}", "/out/{}", "https://shop.example/dp/{}?tag=x")


def synthetic_pages(count: int = 180) -> Iterator[LabelledPage]:
    """Two round-ups to every page that is not one. The same pages every time."""
    for seed in range(count):
        writer = _Writer(Random(seed))
        title, body, labels = writer.round_up() if seed % 3 else writer.other_page()
        page = parse_page(writer.frame(title, body).encode(), f"synthetic-{seed}.html")
        yield LabelledPage(page.name, page, locate_items(page, labels))


class _Writer:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.english = random.random() < 0.5
        self.vocabulary = [self.word() for _ in range(random.choice([60, 400]))]
        self.thing = self.word()
        self.sentences = random.choice([1, 1, 2, 3])
        self.sentence_length = (2, 5) if self.chance(0.08) else (5, 16)
        self.title_case = self.chance(0.3)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def word(self) -> str:
        return "".join(self.random.choices(_SYLLABLES, k=self.random.randint(2, 3)))

    def words(self, fewest: int, most: int) -> str:
        return " ".join(self.random.choices(self.vocabulary, k=self.random.randint(fewest, most)))

    def say(self, english: str) -> str:
        """One of the `|`-separated phrases, or a made-up phrase as long."""
        phrase = self.random.choice(english.split("|"))
        return phrase if self.english else self.words(*[len(phrase.split())] * 2).capitalize()

    def topic(self) -> str:
        return self.words(1, 4).title() if self.title_case else self.words(1, 4).capitalize()

    def paragraph(self, mention: str = "") -> str:
        opening = f"{self.words(1, 1).capitalize()} {mention}".strip()
        more = [f"{self.words(5, 14).capitalize()}." for _ in range(self.random.randint(1, self.sentences) - 1)]
        return " ".join([f"{opening} {self.words(*self.sentence_length)}.", *more])

    def name(self) -> str:
        code = f"{self.random.choice('AKX')}{self.random.randint(2, 900)}"
        rest = self.random.choice(
            [[], [code], [self.word().title()], [self.word().title(), code], [self.thing.title()]]
        )
        return " ".join([self.word().title(), *rest])

    def frame(self, title: str, body: str) -> str:
        menu = "".join(f'<a href="/{self.word()}">{self.topic()}</a> ' for _ in range(4))
        if self.chance(0.6):
            body = f"<nav>{menu}</nav><main>{body}</main><footer><p>{self.paragraph()}</p></footer>"
        return f"<html><head><title>{title}</title></head><body>{body}</body></html>"

    def round_up(self) -> tuple[str, str, list[dict[str, Any]]]:
        pick = self.random.choice
        names = [self.name() for _ in range(pick([2, 3, 3, 3, 4, 5, 5, 6, 8, 10]))]
        title = pick([f"{len(names)} {self.say('best|great')} {self.thing}", f"{self.say('Best|Our')} {self.thing}"])
        name_form, paragraph_form, wrapper = pick(_NAME_FORMS), pick(_PARAGRAPH_FORMS), pick(_WRAPPERS)
        hook = pick(["{name}", "{name}", "{n}. {name}", "{award}: {name}", "{n}. {name} – {award}", "{name} ({price})"])
        link_place = pick(["last", "last", "last", "first", "name", "inline"])
        target, button, mentions = pick(_TARGETS), self.say("Buy now|Check price|View deal|Amazon"), pick([0, 0.6, 1])
        if link_place != "name" and self.chance(0.15):
            target = "/products/{}"
        rel = pick(["", "", ' rel="sponsored"', ' class="buy"'])
        has_award, has_price, has_pros, has_photo, has_slug = (self.chance(p) for p in (0.15, 0.25, 0.25, 0.25, 0.5))
        pros, paragraphs = self.say("Pros|What we like"), self.random.randint(1, 3)
        own_review = pick([*["{}"] * 6, '<a href="/reviews/one">{}</a>'])
        has_accessories = self.chance(0.25)
        disclosure = f"<p>{self.say('This is an affiliate link|We earn a commission')}.</p>" * self.chance(0.15)
        items, labels = [], []
        for number, name in enumerate(names, 1):
            award, price = f"{self.say('Best')} {self.words(1, 2)}", f"${self.random.randint(9, 900)}"
            shown = hook.format(name=name, n=number, award=award, price=price)
            href = target.format(name.lower().replace(" ", "-") if has_slug else self.word())
            review = [self.paragraph(name * self.chance(mentions / (1 + 3 * i))) for i in range(paragraphs)]
            link = f'<a href="{href}"{rel}>{shown if link_place == "name" else button}</a>'
            heading = link if link_place == "name" else own_review.format(shown)
            texts = [*review[:-1], f"{review[-1]} {link}" if link_place == "inline" else review[-1]]
            if has_accessories and link_place == "last" and self.chance(0.5):
                accessory = f'<a href="https://shop.example/item/{self.word()}">{self.words(1, 2)}</a>'
                texts[-1] = texts[-1].replace(" ", f" {accessory} ", 1)
                review[-1] = re.sub("<.*?>", "", texts[-1])
            if name_form == "run-in":
                texts[0] = f"<strong>{heading}</strong> – {texts[0]}"
                parts = []
            else:
                parts = [f'<p class="badge">{award}</p>' * has_award, name_form.format(heading)]
                parts += [f"<figure><img><figcaption>{name} {self.words(1, 5)}.</figcaption></figure>" * has_photo]
                parts += [
                    f"<p>{self.say('Price')}: {price}</p>" * has_price,
                    f"<p>{link}</p>" * (link_place == "first"),
                ]
            parts += [paragraph_form.format(text) for text in texts]
            bullets = "".join(f"<li>{self.words(2, 6).capitalize()}</li>" for _ in range(2))
            parts += [f"<h5>{pros}</h5><ul>{bullets}</ul>" * has_pros]
            if link_place == "last" or (link_place == "first" and name_form == "run-in"):
                parts += [f"<p>{link}</p>"]
            items.append(wrapper.format("".join(parts) + disclosure))
            labels.append({"name": name, "name_field": shown, "review": review, "links": [href]})
        listing = f"<ol>{''.join(items)}</ol>" if wrapper.startswith("<li") else "".join(items)
        summary = "".join(f'<li><a href="#{self.word()}">{name}</a></li>' for name in names)
        opening = f"<p>{self.paragraph()}</p>" + f"<h2>{self.say('At a glance')}</h2><ul>{summary}</ul>" * self.chance(
            0.3
        )
        if self.chance(0.15):
            products = json.dumps([{"@type": "Product", "name": name} for name in names])
            opening += f'<script type="application/ld+json">{products}</script>'
        return title, f"<h1>{title}</h1>{opening}{listing}{self.guide(self.random.randint(0, 3))}", labels

    def guide(self, sections: int) -> str:
        headings = "How we tested|Buying guide|What to look for|Final thoughts|Care and cleaning|Size|Materials"
        level = self.random.choice("223")
        return "".join(
            f"<h{level}>{self.say(headings) if self.chance(0.6) else self.topic()}</h{level}>"
            + "".join(f"<p>{self.paragraph()}</p>" for _ in range(self.random.randint(1, 2)))
            for _ in range(sections)
        )

    def other_page(self) -> tuple[str, str, list[dict[str, Any]]]:
        """An article of tips, a single review, or a shop's category page."""
        count, kind = self.random.randint(3, 8), self.random.randrange(4)
        if kind == 0:
            title, name = f"{self.say('Best sellers|All')} {self.thing}", self.name
            card = '<div class="product"><h3><a href="/p/{}">{}</a></h3><p>${}</p><p>{}</p></div>'
            parts = [card.format(self.word(), name(), 9 + i, self.paragraph() * self.title_case) for i in range(count)]
        elif kind == 1:
            title = self.name()
            parts = [f"<p>{self.paragraph(title)}</p>", self.guide(count)]
            button = f'<p><a href="https://shop.example/{self.word()}">{self.say("Buy now")}</a></p>'
            parts += [button]
            if self.chance(0.6):
                title = f"{title} {self.say('review|is the best yet')}"
                parts = [f"<h2>{self.topic()}</h2><p>{self.paragraph()}</p>{button}" for _ in range(count)]
        else:
            title = f"{count} {self.say('best ways to|tips for')} {self.words(1, 3)}"
            source = ' <a href="https://{}.example/">{}</a>.'
            parts = [
                f"<h2>{f'{i + 1}. ' * (kind == 2)}{self.topic()}</h2>"
                f"<p>{self.paragraph()}{source.format(self.word(), self.words(1, 3)) * self.chance(0.3)}</p>"
                for i in range(count)
            ]
        return title, f"<h1>{title}</h1>{''.join(parts)}", []
