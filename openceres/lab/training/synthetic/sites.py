"""Puts made-up sites together."""

from random import Random

from openceres.extract.method import SamplePage
from openceres.lab.datasets.gold import TOPIC_KEY, Gold, gold_page
from openceres.lab.training.synthetic import fact_blocks, furniture
from openceres.lab.training.synthetic.writer import Block, Draft, Writer
from openceres.page.document import parse_page

_FACTS = {
    fact_blocks.pairs: 6,
    fact_blocks.headed: 8,
    fact_blocks.lone_pair: 5,
    fact_blocks.linked_names: 5,
    fact_blocks.checklist: 3,
    fact_blocks.infobox: 1,
    fact_blocks.figures: 1,
    fact_blocks.captioned_figures: 2,
    fact_blocks.relations: 2,
    fact_blocks.header_row: 1,
}
_AMID_FACTS = (
    furniture.sales_talk,
    furniture.sales_talk,
    furniture.records,
    furniture.records,
    furniture.statistics,
    furniture.headlines,
    furniture.article,
    furniture.grid,
    furniture.contents,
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
    sample, gold = [], {}
    for number in range(rng.choice((1, 2, 3, 5, 8, 10, 10, 10, 10, 16))):
        draft = Draft(rng, writer.words(1, 4))
        body = "".join(block(draft) for block in blocks)
        page = parse_page(
            f"<title>{draft.subject} | {site_name}</title><body>{body}".encode(), f"{number}.html", address
        )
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
        content.insert(0, fact_blocks.byline(writer))
    content.insert(rng.choice((0, 0, 0, 0, 1)), lambda draft: f"<h1>{draft.subject}</h1>")
    if rng.random() < 0.5:
        content.insert(rng.choice((0, 0, len(content))), furniture.trail(writer))
    return [
        _boxed(writer, *(rng.choice(_AROUND_FACTS)(writer) for _ in range(rng.randint(0, 4))), names=("header", "nav")),
        _boxed(writer, *content),
        _boxed(
            writer, *(rng.choice(_AROUND_FACTS)(writer) for _ in range(rng.randint(0, 5))), names=("footer", "side")
        ),
    ]


def _boxed(writer: Writer, *blocks: Block, names: tuple[str, ...] = ()) -> Block:
    depth = writer.rng.randint(1, 3)
    opening = f"<div{writer.css(*names)}>" + "<div>" * (depth - 1)
    return lambda draft: opening + "".join(block(draft) for block in blocks) + "</div>" * depth
