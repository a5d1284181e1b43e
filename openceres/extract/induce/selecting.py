"""Learns a path: the cheapest tests that tell the wanted elements from the others of their tag."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from lxml.etree import _Element
from numpy.typing import NDArray

from openceres.extract.induce.elements import Elements, Mask, Numbers, Test
from openceres.extract.induce.marks import Mark, SampleView
from openceres.extract.wrapper.grid import CELL_TAGS
from openceres.extract.wrapper.language import Path, Step
from openceres.extract.wrapper.view import FIRST, LAST
from openceres.page.strings import has_digit, may_be_label, stock_text, trim

# What a test must gain, in values. The more easily it holds by chance, or fails on a new page, the more.
_COSTS = {
    **{"tag": 0.12, "root": 0.12, "inside": 0.1, "name": 0.11, "after": 0.25, "under": 0.25},
    **{"nth": 0.4, "lacks": 0.35, "outside": 0.35, "when": 0.3, "unless": 0.3},
}
_NEAR_LEVELS, _FAR_LEVELS = 3, 9
_INTRICATE = 0.45
_BARRED = 1000
_FARTHEST = 12
_MOST_TESTS = 7
_MOST_READ = 1500
_RIVALS = 4

Weights = NDArray[np.float64]


class Selection(NamedTuple):
    path: Path
    cost: float


class PathLearner:
    def __init__(self, elements: Elements) -> None:
        self.elements = elements
        self._is_of_pages = all(marked.scope.head is None for marked in elements.sample)
        self._views = {marked.view for marked in elements.sample}
        self._spreads: dict[tuple[str, str], int] = {}

    def learn(
        self,
        seed: _Element,
        wanted: Mapping[_Element, float],
        harm: Callable[[Numbers], Weights] | None = None,
        beside: str = "",
        repeats: bool = False,
    ) -> Selection:
        """A path to `seed` and the other `wanted` elements. Each of the rest does `harm`, or 1 if it shows text.

        The path asks for the text `beside` wherever that loses nothing. An element that `repeats` may have more like
        it on another page, so it is known by its own position or the text before it only where nothing else serves.
        """
        elements, start = self.elements, self.elements.number[seed]
        numbers = elements.tagged(str(seed.tag))
        weights = -(harm(numbers) if harm else elements.is_shown[numbers].astype(float))
        own = [(elements.number[e], weight) for e, weight in wanted.items() if e.tag == seed.tag]
        weights[np.searchsorted(numbers, [number for number, _ in own])] = [weight for _, weight in own]
        numbers, weights = numbers[weights != 0], weights[weights != 0]
        # One markup may mean two things on two kinds of page, as cards do on a listing and beside a product.
        kinds = self._kinds[elements.scope[numbers]]
        is_own = np.isin(kinds, kinds[weights > 0])
        own_pages = numbers[is_own], weights[is_own]
        tests = self._pruned(self._grown(start, *own_pages), *own_pages)
        cost = sum(map(self._cost, tests))
        if repeats and any(map(_singles_out, tests)):
            general = self._pruned(self._grown(start, *own_pages, barred=_singles_out), *own_pages)
            gain, general_gain = (weights[is_own & self._passing(own, numbers)].sum() for own in (tests, general))
            tests = general if general_gain >= gain else tests
        is_left = self._passing(tests, numbers) & ((weights > 0) | ~is_own)
        tests += self._grown(start, numbers[is_left], weights[is_left], is_lossless=True)
        reached = numbers[is_left & (weights > 0)]
        return Selection(self._path(start, self._anchored(start, tests, reached, beside, repeats)), cost)

    def is_fluke(self, cost: float, given: Mapping[Mark, SampleView]) -> bool:
        """An intricate path that serves few of the pages would find other things on other pages."""
        is_outvoted = len(self._views) > 2 and all(mark.weight <= 1 for mark in given)
        return is_outvoted and cost > _INTRICATE * len(set(given.values())) ** 0.7

    def like(self, seed: _Element, element: _Element) -> _Element | None:
        """The one among `element` and its ancestors that is to it what `seed` is to its own text."""
        elements, model = self.elements, self.elements.number[seed]
        best, most = None, 0.0
        for steps, number in enumerate(
            elements.lineage(elements.number[element]) if element in elements.number else ()
        ):
            if elements.nodes[number].tag == seed.tag:
                names, others = set(elements.names[model]), set(elements.names[number])
                likeness = len(names & others) / len(names | others) if names else 0.3 * (not others and steps < 3)
                likeness += (elements.routes[number] == elements.routes[model]) + 0.1 * (steps == 0)
                if likeness > most:
                    best, most = elements.nodes[number], likeness
        return best

    def _grown(
        self,
        seed: int,
        numbers: Numbers,
        weights: Weights,
        is_lossless: bool = False,
        barred: Callable[[Test], bool] = lambda _: False,
    ) -> list[Test]:
        """Each test is the one with the most information gain for its cost, as in FOIL."""
        tests: list[Test] = []
        while len(tests) < _MOST_TESTS and (weights < 0).any():
            pool = [*self._page_tests(numbers, weights)] if is_lossless else []
            pool += [
                test
                for test in dict.fromkeys(self._pool(seed, numbers, weights))
                if test not in tests and self._cost(test) < _BARRED and not barred(test)
            ]
            # So few pages of one kind may all have their rows at the same far position.
            pool = [test for test in pool if not is_lossless or abs(test.nth) <= 2]
            if not pool:
                break
            passed = np.array([self.elements.passes(test, numbers) for test in pool])
            good, bad = np.maximum(weights, 0), np.maximum(-weights, 0)
            kept, strays = passed @ good + 1e-9, passed @ bad
            gains = kept * (np.log(kept / (kept + strays)) - np.log(good.sum() / (good.sum() + bad.sum())))
            # A wanted element that is lost costs a rule of its own, where a stray one only costs another test.
            merits = gains * (kept / good.sum()) ** 2 / (0.15 + np.array([self._cost(test) for test in pool]))
            if is_lossless:
                merits[~passed[:, weights > 0].all(axis=1)] = 0
            if merits.max() <= 1e-6:
                break
            tests.append(pool[best := int(merits.argmax())])
            numbers, weights = numbers[passed[best]], weights[passed[best]]
        return tests

    def _pruned(self, tests: list[Test], numbers: Numbers, weights: Weights) -> list[Test]:
        passed = {test: self.elements.passes(test, numbers) for test in tests}
        weights = np.where(weights < 0, 1.5 * weights, weights)

        def worth(own: Sequence[Test]) -> float:
            chosen = np.logical_and.reduce([np.ones(len(numbers), bool), *(passed[test] for test in own)])
            return float(weights[chosen].sum()) - sum(map(self._cost, own))

        while tests:
            shorter = [tests[:n] + tests[n + 1 :] for n in range(len(tests))] + [tests[:n] for n in range(len(tests))]
            if worth(best := max(shorter, key=worth)) < worth(tests):
                break
            tests = best
        return tests

    def _anchored(self, seed: int, tests: list[Test], reached: Numbers, beside: str, repeats: bool) -> list[Test]:
        """A path that only just tells the sample's elements apart would go astray on other pages, and search long."""
        lossless = [test for test in self._own_tests(seed) if self.elements.passes(test, reached).all()]
        lossless = sorted((test for test in lossless if self._cost(test) < 0.3), key=self._cost)

        def add(is_apt: Callable[[Test], bool]) -> None:
            if not any(map(is_apt, tests)):
                tests.extend([test for test in lossless if is_apt(test)][:1])

        add(lambda test: test.kind == "name" and test.level == 0)
        top = max((test.level for test in tests if test.kind not in ("inside", "outside")), default=0)
        # The rows of one page do not show which of their surroundings all such rows have.
        if self._is_of_pages and not (repeats and len({*self.elements.scope[reached]}) == 1 < len(self._views)):
            add(lambda test: test.kind == "inside" and test.level > top and bool(test.value))
        if not any(test.kind in ("name", "inside") and test.value for test in tests):
            add(lambda test: test.level == 1 and test.kind == "tag")
        after = Test("after", 0, str(self.elements.nodes[seed].tag), beside)
        return [*tests, after] if beside and self.elements.passes(after, reached).all() else tests

    def _passing(self, tests: Iterable[Test], numbers: Numbers) -> Mask:
        passed = np.ones(len(numbers), bool)
        for test in tests:
            passed[passed] = self.elements.passes(test, numbers[passed])
        return passed

    def _own_tests(self, seed: int) -> Iterator[Test]:
        elements = self.elements
        for level, number in enumerate(line := elements.lineage(seed)):
            tag = str(elements.nodes[number].tag)
            if tag in ("html", "body") and level > 1 and not elements.names[number]:
                continue
            for name in elements.names[number]:
                yield from [Test("inside", level, tag, name)] if level else ()
                yield from [Test("name", level, tag, name)] if level < _NEAR_LEVELS else ()
            if level and tag not in ("div", "span", "html", "body"):
                yield Test("inside", level, tag)
            if 0 < level < _FAR_LEVELS:
                yield Test("tag", level, tag)
            if number == line[-1] and not self._is_of_pages:
                yield Test("root", level, tag)

    def _pool(self, seed: int, numbers: Numbers, weights: Weights) -> Iterator[Test]:
        """The tests that the seed passes. Those that deny something are taken from elements that are not wanted."""
        elements, line = self.elements, self.elements.lineage(seed)
        tags = [str(elements.nodes[number].tag) for number in line]
        yield from self._own_tests(seed)
        is_vast = len(numbers) > _MOST_READ and len(numbers) > 5 * (weights > 0).sum()
        # However long or wide a table is, only its position may tell a cell from the others of its row.
        for level, number in enumerate(() if is_vast and self._is_of_pages else line[:_FAR_LEVELS]):
            positions = (nth for nth in elements.positions(number) if abs(nth) <= _FARTHEST or tags[level] in CELL_TAGS)
            yield from (Test("nth", level, tags[level], nth=nth) for nth in positions)
        if is_vast:
            return
        for level, number in enumerate(line[: _NEAR_LEVELS + 1]):
            for kind in ("after", "under"):
                text = elements.text(kind, number)
                if (kind == "after" or not level) and may_be_label(text) and self._recurs(text):
                    yield Test(kind, level, tags[level], text)
        strays = numbers[weights < 0]
        denials = [Test("lacks", level, tag, edge) for level, tag in enumerate(tags[:2]) for edge in (FIRST, LAST)]
        for rival in strays[:: -(-len(strays) // _RIVALS)].tolist():
            for level, number in enumerate(elements.lineage(rival)):
                tag = str(elements.nodes[number].tag)
                if level < _NEAR_LEVELS and tags[level : level + 1] == [tag]:
                    denials += [Test("lacks", level, tag, name) for name in elements.names[number]]
                denials += [Test("outside", 1, tag, name) for name in ("", *elements.names[number]) if level]
        yield from (test for test in dict.fromkeys(denials) if elements.passes(test, np.array([seed]))[0])

    def _page_tests(self, numbers: Numbers, weights: Weights) -> Iterator[Test]:
        """Names that all the wanted pages have, or that none has. First those that leave out the most other pages."""
        scope = self.elements.scope[numbers]
        ours, theirs = (sum(1 << page for page in {*scope[own].tolist()}) for own in (weights > 0, weights < 0))
        found = [
            ((theirs & ~pages).bit_count(), Test("when", 0, *name))
            if pages & ours
            else ((theirs & pages).bit_count(), Test("unless", 0, *name))
            for name, pages in self._pages_with.items()
            if pages & ours in (0, ours)
        ]
        return (test for _, test in sorted(found, key=lambda own: (-own[0], not own[1].value, own[1]))[:3])

    def _recurs(self, text: str) -> bool:
        """Only the template's own words say anything of other pages."""
        labels, values = self._marked_texts
        if text in labels or text in values:
            return text in labels
        return sum(text in view.stock_texts for view in self._views) >= min(
            max(2, len(self._views) // 20), len(self._views)
        )

    @cached_property
    def _marked_texts(self) -> tuple[set[str], set[str]]:
        """Those of labels, and those of values."""
        marks = [mark for marked in self.elements.sample for mark in marked.all_marks()]
        labels, values = (
            {stock_text(trim(p.text)) for m in marks for p in getattr(m, key)} for key in ("label", "pieces")
        )
        return labels, values

    @cached_property
    def _kinds(self) -> Numbers:
        """A number for whether each page has items, and facts about a topic. Rows are all of one kind."""
        kinds = (
            2 * any(row.kind == "item" for row in own.rows) + any(mark.predicate.name for mark in own.marks)
            for own in self.elements.sample
        )
        return np.fromiter(kinds, np.intp) * self._is_of_pages

    @cached_property
    def _pages_with(self) -> dict[tuple[str, str], int]:
        names = (name for name in self.elements.named() if not has_digit(name[1]) and name[1][:1] != ":")
        return {name: sum(1 << n for n in self.elements.scopes_with(*name).tolist()) for name in names}

    def _cost(self, test: Test) -> float:
        cost = _COSTS[test.kind] + (0.003 if test.kind == "inside" else 0.02) * test.level
        if test.nth:
            return cost + 0.03 * abs(test.nth) + 0.05 * (test.nth < 0)
        if test.kind in ("after", "under") or test.value in ("", FIRST, LAST):
            return cost + 0.03 * (test.kind == "inside")
        if (key := (test.tag, test.value)) not in self._spreads:
            self._spreads[key] = len(self.elements.scopes_with(*key))
        # A name of one page or row, such as `post-17`, is no part of a template.
        is_lone = self._spreads[key] < min(2, len(self.elements.sample))
        rarity = 0.02 * (1 - self._spreads[key] / len(self.elements.sample))
        # An element's own name says what it is, also where only one page has such an element.
        is_chance = is_lone and (test.kind, test.level) != ("name", 0)
        return cost + rarity + (_BARRED if is_lone else 0.04) * has_digit(test.value) + 0.3 * is_chance

    def _path(self, seed: int, tests: Sequence[Test]) -> Path:
        line = self.elements.lineage(seed)
        near = [test for test in tests if test.kind not in ("inside", "outside", "when", "unless")]
        top = max((test.level for test in near), default=0)
        levels: dict[int, dict[str, Any]] = defaultdict(dict, {level: {"tag": "*"} for level in range(top + 1)})
        levels[0]["tag"] = self.elements.nodes[line[0]].tag
        for test in sorted([*near, *(test for test in tests if test.kind == "inside")], key=self._cost):
            step = levels[test.level]
            step["tag"] = test.tag
            if test.kind in ("name", "inside", "lacks") and test.value:
                key = "lacks" if test.kind == "lacks" else "names"
                step[key] = tuple(dict.fromkeys((*step.get(key, ()), test.value)))
            elif test.kind in ("nth", "after", "under"):
                step[test.kind] = test.nth or test.value
        is_rooted = any(test.kind == "root" for test in tests)
        steps = [Step(**levels[n], deep=n >= top and not is_rooted) for n in sorted(levels, reverse=True)]
        conditions = (
            tuple(Step(test.tag, (test.value,) if test.value else ()) for test in tests if test.kind == kind)
            for kind in ("outside", "when", "unless")
        )
        return Path(tuple(steps), *conditions)


def _singles_out(test: Test) -> bool:
    return test.level == 0 and test.kind in ("nth", "after")
