"""Prints what the first page of each written site teaches."""

import sys
from collections import defaultdict
from pathlib import Path
from random import Random

from openceres.extract.model.roles import VALUES, Role
from research.model.truth import KnownLeaf, KnownPage
from research.model.written.reading import WrittenSite


def describe(page: KnownPage) -> str:
    runs: dict[int, list[KnownLeaf]] = defaultdict(list)
    for leaf in page.leaves:
        runs[leaf.truth.run].append(leaf)
    texts = {number: " ".join(leaf.text for leaf in run)[:24] for number, run in runs.items() if number}
    lines: dict[int, list[str]] = defaultdict(list)
    for number, text in texts.items():
        truth = runs[number][0].truth
        if truth.roles & {*VALUES, Role.SUBJECT}:
            name = texts.get(truth.label, "LOST LABEL") if truth.label else min(truth.kinds, default="")
            lines[truth.row].append(f"{'subject' if truth.is_subject else name}={text}")
    return "\n".join(f"  {'row ' * bool(row)}{'; '.join(own)}" for row, own in list(lines.items())[:3])


if __name__ == "__main__":
    for name in sys.argv[1:]:
        try:
            pages = WrittenSite(Path(name)).pages(Random(0))
            print(f"{name}: {len(pages)} pages, of {len(pages[0].leaves)} leaves\n{describe(pages[0])}")
        except Exception as error:
            print(f"{name}: MISTAKE {error!r}")
