"""Puts made-up sites together."""

from random import Random

from openceres.evaluation.datasets.gold import TOPIC_KEY, Gold, gold_page
from openceres.extract.method import SamplePage
from openceres.page.document import parse_page
from research.training.synthetic import fact_blocks, furniture
from research.training.synthetic.attributes import Attribute
from research.training.synthetic.writer import Block, Draft, Writer, link

_FACTS = {
    fact_blocks.pairs: 6,
    fact_blocks.headed: 11,
    fact_blocks.lone_pair: 5,
    fact_blocks.pictured: 1.5,
    fact_blocks.spanning: 1.2,
    fact_blocks.comparison: 0.7,
    fact_blocks.checklist: 3,
    fact_blocks.infobox: 1,
    fact_blocks.tabbed: 1.5,
    fact_blocks.figures: 1,
    fact_blocks.captioned_figures: 3,
    fact_blocks.relations: 4,
    fact_blocks.header_row: 2,
}
_AMID_FACTS = (
    furniture.sales_talk,
    furniture.sales_talk,
    furniture.records,
    furniture.records,
    furniture.records,
    furniture.statistics,
    furniture.statistics,
    furniture.headlines,
    furniture.article,
    furniture.grid,
    furniture.contents,
    furniture.bare_values,
    furniture.bare_values,
    furniture.change_log,
    furniture.change_log,
    furniture.teaser,
    furniture.teaser,
    furniture.tabs,
)
_AROUND_FACTS = (
    furniture.menu,
    furniture.menu,
    furniture.topic_menu,
    furniture.directory,
    furniture.notice,
    furniture.notice,
    furniture.form,
    furniture.headlines,
)


def made_up_site(seed: int) -> tuple[list[SamplePage], Gold]:
    rng = Random(seed)
    writer = Writer(rng)
    blocks, site_name = _template(writer), writer.words(1, 2)
    address = rng.choice((None, "https://site.example/topic/this", "https://site.example/topic/this"))
    title = rng.choice(("{0} | {1}", "{0} | {1}", "{0} - {2} - {1}", "{1}: {0}", "{0}", "{1}", "{2} | {1}"))
    sample, gold = [], {}
    for number in range(rng.choice((1, 2, 3, 5, 5, 6, 8, 8, 10, 14))):
        draft = Draft(rng, writer.words(1, 4))
        body = "".join(block(draft) for block in blocks)
        head = f"<title>{title.format(draft.subject, site_name, rng.randint(100, 999))}</title>"
        page = parse_page(f"{head}<body>{body}".encode(), f"{number}.html", address)
        sample.append(SamplePage(page))
        gold[page.name] = gold_page({TOPIC_KEY: [draft.subject], **draft.facts})
    return sample, Gold(gold)


def _template(writer: Writer) -> list[Block]:
    rng = writer.rng
    kinds = rng.choices([*_FACTS], [*_FACTS.values()], k=rng.randint(1, 5))
    facts = [make(writer) for make in (fact_blocks.pairs, *kinds)]
    others = [rng.choice(_AMID_FACTS + _AROUND_FACTS)(writer) for _ in range(rng.randint(0, 6))]
    # Facts tend to come first, but not always.
    ranked = [(rng.random() * rng.choice((1, 1, 1.5)), block) for block in facts] + [
        (0.3 + rng.random(), block) for block in others
    ]
    flat = rng.random() < 0.3
    content = [block if flat else _boxed(writer, block) for _, block in sorted(ranked, key=lambda pair: pair[0])]
    if rng.random() < 0.3:
        content.insert(rng.choice((1, len(content), len(content))), fact_blocks.filing(writer))
    if rng.random() < 0.3:
        content.insert(0, fact_blocks.byline(writer))
    if rng.random() < 0.5:
        content.insert(0, rng.choice((furniture.bare_values, furniture.bare_values, furniture.subtitle))(writer))
    content.insert(rng.choice((0, 0, 0, 0, 1)), _heading(writer))
    if rng.random() < 0.5:
        content.insert(rng.choice((0, 0, len(content))), furniture.trail(writer))
    return [
        _boxed(writer, *(rng.choice(_AROUND_FACTS)(writer) for _ in range(rng.randint(0, 4))), names=("header", "nav")),
        _boxed(writer, *content),
        _boxed(
            writer, *(rng.choice(_AROUND_FACTS)(writer) for _ in range(rng.randint(0, 5))), names=("footer", "side")
        ),
    ]


def _heading(writer: Writer) -> Block:
    """The topic's name, with what may be mistaken for it: a logo, a section, a badge or a banner."""
    rng, section, logo = writer.rng, Attribute(writer, "category"), writer.words(1, 2)
    patterns = {
        "<h1>{0}</h1>": 6,
        f"<h1>{link(logo)}</h1><h2>{{0}}</h2>": 1,
        f"<h1>{logo}</h1><div{writer.css('name', 'title')}>{{0}}</div>": 1,
        "<h1>{1}</h1><h2>{0}</h2>": 0.5,
        "<h3>{1}</h3><h1>{0}</h1>": 1,
        "<h2>{0}</h2><h3>{1}</h3>": 1,
        "<h1><span>{0}</span> <small>{1}</small></h1>": 1,
    }
    pattern = rng.choices([*patterns], [*patterns.values()])[0]
    return lambda draft: pattern.format(draft.subject, section.shown(draft.rng))


def _boxed(writer: Writer, *blocks: Block, names: tuple[str, ...] = ()) -> Block:
    depth = writer.rng.randint(1, 3)
    opening = f"<div{writer.css(*names)}>" + "<div>" * (depth - 1)
    return lambda draft: opening + "".join(block(draft) for block in blocks) + "</div>" * depth
