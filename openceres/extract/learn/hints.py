"""What developers' own words for an element say of it. They are English whatever the page's language."""

import re
from functools import lru_cache

from openceres.page.reader import Part

_WORDS = {
    "chrome": "nav navbar navigation menu footer masthead breadcrumb breadcrumbs toolbar pagination toc navbox banner",
    "aside": "aside sidebar widget",
    "others": "related similar recommended recommendations recommendation upsell carousel slider nearby also promo ad",
    "voices": "comment comments review reviews forum discussion",
    "action": """btn button more edit share social login signup subscribe newsletter search cart modal dialog popup
        cookie dropdown tooltip form help""",
    "facts": """info infobox detail details spec specs specification attribute attributes meta fact facts property
        properties field stat stats data summary overview description feature features tag tags category categories""",
    "label": "label key term name title heading head header caption",
}
ROLES = tuple(_WORDS)
_ROLE_OF = {word: role for role, words in _WORDS.items() for word in words.split()}
_WORD = re.compile(r"[A-Z]?[a-z]+")


def roles_of(part: Part) -> frozenset[str]:
    if part.depth < 2:
        return frozenset()
    element = part.element
    return _roles(f"{part.tag} {part.classes} {element.get('id', '')} {element.get('role', '')}")


def nearness_to_roles(part: Part, page_pieces: int) -> dict[str, float]:
    """For each role, 1 where the part has it, and less the further up it is. Wrappers of most of the page have none."""
    found = dict.fromkeys(ROLES, 0.0)
    for steps, ancestor in enumerate(part.lineage()):
        if 2 * (ancestor.end - ancestor.start) > page_pieces + 40:
            break
        for role in roles_of(ancestor):
            found[role] = found[role] or 4 / (4 + steps)
    return found


@lru_cache(maxsize=16384)
def _roles(names: str) -> frozenset[str]:
    return frozenset(_ROLE_OF[word] for word in map(str.lower, _WORD.findall(names)) if word in _ROLE_OF)
