"""What developers' own names for an element say of the value in it."""

import re
from functools import lru_cache

from lxml.etree import _Element

from openceres.page.reader import Part

# A kind of value has the cue of its own name. The words are matched with a space before each.
_CUES = {
    "price": r"price|preis|prix|precio|prezz|prijs| preco| pris | cena|cijena|fiyat| hind| cost | amount| money",
    "former": r" old| was | compare|strike|striked| original| before|crossed| previous| rrp| msrp| uvp| list ?price"
    r"| barre|through| retail",
    "current": r" sale | special| final| current| now | new | our| actual| main | primary| offer| selling",
    "side": r"shipping|deliver| sav(?:e|ing)|discount| tax| vat | unit | per | instal|month|financ|credit|total"
    r"|warrant|coupon|point|bundle|accessor|option|swatch|filter|klarna|afterpay| store |stores|pickup|variant",
    "buy": r"cart|basket| buy|add ?to|purchase|panier|warenkorb|carrito|carrello",
    "availability": r"stock|availab|inventory|sold ?out|dispon|verfueg|dostup",
    "ratingValue": r" rating| stars? | score| rated|average",
    "ratingCount": r"(?:rating|review|vote)s? ?(?:count|num|total|link)|(?:count|num|total) ?(?:rating|review|vote)"
    r"| votes",
    "sku": r" sku| ref | reference|art(?:icle|ikel)? ?(?:n[or] |num)|(?:product|prod|prd|item) ?(?:code|id |n[or] |num)"
    r"| code | codigo| codice| kod ",
    "brand": r" brand|vendor|manufactur| marca | marque| marke ",
    "author": r"author(?!i)|byline|contributor| writer| autor| auteur|posted by| creator",
    "date": r" date|publish|posted|updated|modified| time |timestamp|fecha|datum",
    "address": r"address| adr |adresse|street|direccion|endereco| location|locality",
    "telephone": r"phone| tel |telefon",
    "description": r"descr| desc |summary|synopsis|overview|abstract| intro| lead |excerpt|about| plot| bio |statement"
    r"|beschreib| rte ",
    "trail": r"bread|crumb| trail |ariane|miga|pathway",
    "category": r"categor| tags? | genres? |posted in",
    "image": r"gallery|photo|image| img|picture|cover|poster|portrait|zoom|media|figure|hero|featured|infobox",
    "small": r"thumb|icon|logo|avatar|badge|flag|sprite|banner",
    "other": r"status|state|badge|subtitle|sub ?head|tagline|series|edition|label|type|info|meta",
}
CUES = tuple(_CUES)
_PATTERNS = [(cue, re.compile(words)) for cue, words in _CUES.items()]
_LINKS = [
    ("telephone", re.compile(r"^tel:")),
    ("author", re.compile(r"/(?:author|autor|auteur)")),
    ("brand", re.compile(r"[/?&](?:brand|vendor|manufacturer|marca|marque)")),
    ("category", re.compile(r"[/?&_-](?:genre|tags?\b|categor|kategor|keyword|interest)")),
]
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NAMING = ("class", "id", "rel", "data-test", "data-qa", "data-hook")
_TELLING_TAGS = {"address": "address", "time": "date", "ins": "current", "figure": "figure"}
_NEAR_STEPS, _NEAR_PIECES = 3, 14


def cues_of(element: _Element) -> frozenset[str]:
    return _cues(" ".join([value for name, value in element.items() if name.startswith(_NAMING)]), str(element.tag))


def close_cues(part: Part) -> frozenset[str]:
    """Those of the part and of the small elements around it."""
    found, outer = cues_of(part.element) | _of_link(part.link), part.parent
    for _ in range(_NEAR_STEPS):
        if not outer or outer.end - outer.start > _NEAR_PIECES or outer.depth < 2:
            break
        found, outer = found | cues_of(outer.element), outer.parent
    return found


def nearness_to_cues(part: Part, page_pieces: int) -> dict[str, float]:
    """For each cue, 1 where the part has it, and less the more other text the element that has it holds."""
    found = dict.fromkeys(CUES, 0.0) | dict.fromkeys(_of_link(part.link), 1.0)
    own = part.end - part.start
    for outer in part.lineage():
        more = outer.end - outer.start - own
        if outer.depth < 2 or 2 * more > page_pieces + 20:
            break
        for cue in cues_of(outer.element):
            found[cue] = found[cue] or 6 / (6 + more)
    return found


@lru_cache(maxsize=4096)
def _of_link(address: str | None) -> frozenset[str]:
    return frozenset(cue for cue, pattern in _LINKS if address and pattern.search(address))


@lru_cache(maxsize=16384)
def _cues(names: str, tag: str) -> frozenset[str]:
    words = f" {' '.join(_WORD.findall(names)).lower()} {_TELLING_TAGS.get(tag, '')} "
    return frozenset(cue for cue, pattern in _PATTERNS if pattern.search(words))
