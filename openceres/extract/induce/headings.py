"""Learns the headings that name the sections of a rule's values."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lxml.etree import _Element

from openceres.extract.induce.cuts import spread
from openceres.extract.induce.marks import SampleView
from openceres.extract.wrapper.language import Cut, Heading, Path, Step
from openceres.extract.wrapper.running import Runner
from openceres.page.strings import has_digit, trim

_STUDIED = 80
_MOST_HEADINGS = 4


class Sectioned(NamedTuple):
    view: SampleView
    element: _Element
    section: tuple[str, ...]


def learn_headings(examples: Sequence[Sectioned]) -> tuple[Heading, ...]:
    if not any(own.section for own in examples):
        return ()
    rare = list({own.section: own for own in examples}.values())
    examples = [*spread(examples, _STUDIED), *spread(rare, _STUDIED // 4)]
    runners = {own.view: Runner(own.view) for own in examples}

    def sections(headings: Sequence[Heading]) -> list[tuple[str, ...]]:
        return [runners[own.view].section(headings, own.element) for own in examples]

    def worth(headings: Sequence[Heading]) -> float:
        pairs = zip(sections(headings), (own.section for own in examples), strict=True)
        return sum((found == wanted) - len({*found} ^ {*wanted}) for found, wanted in pairs) - 0.1 * len(headings)

    chosen: tuple[Heading, ...] = ()
    while len(chosen) < _MOST_HEADINGS:
        given = zip(examples, sections(chosen), strict=True)
        missed = {text: own for own, found in given for text in own.section if text not in found}
        options = dict.fromkeys(option for text in spread([*missed], 4) for option in _options(missed[text], text))
        longer = [(*chosen[:at], option, *chosen[at:]) for option in options for at in range(len(chosen) + 1)]
        if (best := max([chosen, *longer], key=worth)) is chosen:
            break
        chosen = best
    return chosen


def _options(example: Sectioned, text: str) -> Iterator[Heading]:
    view = example.view
    around = [example.element, *example.element.iterancestors()]
    start = next(view.parts[outer].start for outer in around if outer in view.parts)
    before = (
        piece for piece in reversed(view.pieces[: start + 1]) if (own := trim(piece.text)) and text.startswith(own)
    )
    if not (piece := max(before, key=lambda piece: len(trim(piece.text)), default=None)):
        return
    for part in dict.fromkeys((piece.block, piece.part)):
        element = part.element
        if element in around:
            continue
        climb = next(steps for steps, outer in enumerate(element.iterancestors(), 1) if outer in around)
        names = [name for name in view.names_of(element) if not has_digit(name)][:2]
        paths: list[tuple[Step, ...]] = [
            (Step(part.tag, own, deep=True),) for own in (*((name,) for name in names), ())
        ]
        if part.parent and (outer := view.names_of(part.parent.element)[:1]):
            paths.append((Step(part.parent.tag, tuple(outer), deep=True), Step(part.tag)))
        is_all = part.end - part.start == 1 or trim(piece.text) != text
        yield from (Heading(Path(steps), climb, Cut() if is_all else Cut(only=("piece 1",))) for steps in paths)
