"""Takes the template's own words off the names of a site's topics."""

import re
from collections.abc import Sequence

from openceres.extract.sample.outline import Leaf
from openceres.page.text import shown_key

_BREAK = re.compile(r"\s[-–—·•/»]\s|\s?[|｜]\s?|[:：]\s")


def as_in_title(title: str, leaves: Sequence[Leaf], marked: list[int]) -> list[int]:
    """A heading may add a badge to the name, or break it in two. The title has it whole, before the site's name."""
    name, longer = shown_key(_BREAK.split(title)[0]), [*marked, marked[-1] + 1]

    def key(numbers: Sequence[int]) -> str:
        return "".join(shown_key(leaves[n].text) for n in numbers)

    if key(marked) != name and longer[-1] < len(leaves) and key(longer) == name:
        return longer
    has_badge = len(marked) == 2 and key(marked[:1]) == name and key(marked[1:]) not in shown_key(title)
    return marked[:1] if has_badge and leaves[marked[0]].branch is not leaves[marked[1]].branch else marked


def bare_names(names: Sequence[str], titles: Sequence[str]) -> list[str]:
    """Names may all end in "University", so only what a mark sets off, or what the titles lack, is the template's."""
    titled = [_BREAK.split(title)[0] for title in titles]
    rests = {name.replace(own, "", 1) if own in name else "" for name, own in zip(names, titled, strict=True)}
    if len(set(titled)) > 2 and len(rests) == 1 and rests.pop().startswith(" "):
        return titled
    parted = [_BREAK.split(name) for name in names]
    if len(set(names)) < 2:
        return list(names)
    shared = set(parted[0]).intersection(*parted)
    bare = []
    for name, parts in zip(names, parted, strict=True):
        own = [part for part in parts if part not in shared]
        bare.append(name[name.find(own[0]) : name.rfind(own[-1]) + len(own[-1])] if own and shared else name)
    return bare
