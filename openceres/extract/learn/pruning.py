"""Finds the parts of a template that a program never looks at, so that a run need not read them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from openceres.extract.learn.network import spread_out
from openceres.extract.program.program import Program
from openceres.extract.program.running import ProgramRunner
from openceres.extract.template.sample import AlignedSample

# A smaller part saves nothing, and may be a heading that names a section.
_FEWEST_PIECES = 5
_CHECKED_PAGES = 12


def pruned(program: Program, sample: AlignedSample) -> Program:
    """The program with its `skipped` places, unless passing over them changes the facts of a sample page."""
    whole = ProgramRunner(program)
    needed = {*_scopes(program), *whole.places_of_readers()}
    on_the_way = {place[:end] for place in needed for end, mark in enumerate(place) if mark == "/"}
    sizes: Counter[str] = Counter()
    for part in (part for text in sample.texts for part in text.parts if part.block is None):
        if part.parent and part.parent.place in on_the_way and part.place not in on_the_way:
            sizes[part.place] = max(sizes[part.place], part.end - part.start)
    large = (place for place, size in sizes.items() if size >= _FEWEST_PIECES)
    skipped = [place for place in large if not any(f"{place}/".startswith(f"{scope}/") for scope in needed)]
    quick = ProgramRunner(replace(program, skipped=sorted(skipped)))
    checked = spread_out(list(zip(sample.pages, sample.texts, strict=True)), _CHECKED_PAGES)
    is_same = skipped and all(quick.extract(page) == whole.facts(page, text) for page, text in checked)
    return quick.program if is_same else program


def _scopes(program: Program) -> Iterator[str]:
    """The places within which the subject and the labelled values stand."""
    yield from (where.place for where in program.subject.places)
    for rule in program.slots:
        climb = max((key.count("^") for key, kept in rule.cuts.keep.items() if kept), default=0)
        yield rule.place.rsplit("/", max(climb, 1))[0]
