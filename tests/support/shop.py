"""A small shop with cards, a listing of them, and product pages that recommend each other."""

from openceres.extract.method import SamplePage
from tests.support.full_method import NAMES, basics, html, learn, parse, table


def price(n):
    return f"${20 + 7 * n}.50"


def card(n, inner=None, href=None):
    href = href or f"/stools/{n}.html"
    inner = f'<p class="price">{price(n)}</p>' if inner is None else inner
    return (
        f'<li class="card"><a href="{href}"><img src="/pictures/{n}.jpg" alt=""></a>'
        f'<h3><a href="{href}">{NAMES[n]} Stool</a></h3>{inner}<button>Add to basket</button></li>'
    )


def listing(cards, name="All stools"):
    return html(name, f'<ul class="cards">{"".join(cards)}</ul>')


def product(n):
    others = "".join(card((n + step) % len(NAMES)) for step in (1, 2, 3))
    return html(f"{NAMES[n]} Stool", f'{table(basics(n))}<h2>You may also like</h2><ul class="cards">{others}</ul>')


def grouped(facts, by):
    """The values by predicate of each item or record."""
    rows = {}
    for fact in facts:
        if number := getattr(fact, by):
            rows.setdefault(number, {})[fact.predicate] = fact.object
    return list(rows.values())


def believed(extractor, page):
    return [fact for fact in extractor.extract(page) if fact.confidence >= 0.5]


def all_facts(documents):
    pages = parse(documents)
    extractor = learn([SamplePage(page) for page in pages])
    return [believed(extractor, page) for page in pages]
