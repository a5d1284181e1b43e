"""A sample's repeats, and how likely each is to be what a network looks for."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from openceres.extract.learn.network import FeatureTable, Network, probability
from openceres.extract.repeats.discovery import Repeat, find_repeats
from openceres.extract.repeats.features import Describer
from openceres.extract.repeats.headings import heading_of, is_related_box
from openceres.extract.repeats.layout import TABLE, Block, PageParts
from openceres.extract.template.sample import AlignedSample

_MOST_SHARED = 0.3


class Survey:
    """A template may build its cast or its results like its recommendations. Only a recurring heading tells them
    apart, so the repeats are judged under each such heading separately."""

    def __init__(self, sample: AlignedSample) -> None:
        self.sample = sample
        self.pages = [PageParts(text) for text in sample.texts]
        self.language = sample.pages[0].language if sample.pages else None
        self._repeats = find_repeats(self.pages)
        self._whole: dict[tuple[Repeat, str], Repeat] = {}
        self._describer = Describer(sample, self.pages, self._repeats)

    @cached_property
    def by_heading(self) -> list[Repeat]:
        """Each list goes by its own heading."""
        return [part for repeat in self._repeats for part in self._split(repeat, whole_pages=False)]

    @cached_property
    def by_page(self) -> list[Repeat]:
        """A page's lists stay together, under the heading of the first."""
        return [part for repeat in self._repeats for part in self._split(repeat, whole_pages=True)]

    def describe(self, repeats: Sequence[Repeat]) -> FeatureTable:
        return FeatureTable.of(list(map(self._describer.describe, repeats)))

    def _split(self, repeat: Repeat, whole_pages: bool) -> Iterator[Repeat]:
        headed = [
            (page, block, heading_of(self.pages[page].pieces, blocks[0] if whole_pages else block))
            for page, blocks in repeat.blocks.items()
            for block in blocks
            if not is_related_box(self.pages[page].pieces, block)
        ]
        pages = Counter(heading for _, heading in {(page, heading) for page, _, heading in headed})
        needed = 2 if whole_pages else min(len(self.pages), max(2, 0.2 * len(repeat.blocks)))
        parts: dict[str, dict[int, list[Block]]] = defaultdict(lambda: defaultdict(list))
        for page, block, heading in headed:
            parts[heading if pages[heading] >= needed and repeat.layout.tag != TABLE else ""][page].append(block)
        if len(parts) == 1 and len(headed) == sum(map(len, repeat.blocks.values())):
            heading = next(iter(parts))
            yield self._whole.setdefault((repeat, heading), Repeat(repeat.layout, repeat.blocks, heading))
        else:
            yield from (Repeat(repeat.layout, dict(blocks), heading) for heading, blocks in parts.items())


def likeliest(repeats: Iterable[Repeat], table: FeatureTable, network: Network) -> list[tuple[Repeat, float]]:
    """Those that are more likely than not, each with its chance. Of two that overlap, the likelier."""
    chances = probability(network.log_odds(table)).tolist()
    chosen = []
    taken: set[tuple[int, int]] = set()
    for repeat, chance in sorted(zip(repeats, chances, strict=True), key=lambda scored: -scored[1]):
        if chance < 0.5:
            break
        covered = repeat.covered()
        if len(covered & taken) <= _MOST_SHARED * len(covered):
            chosen.append((repeat, round(chance, 3)))
            taken |= covered
    return chosen
