"""From "3. Best budget: Acme K2 ($40)" to "Acme K2"."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from openceres.extract.roundups import cues
from openceres.extract.roundups.lines import words_of
from openceres.page.fields import Field, join_text

_SEPARATOR = re.compile(r": |：| [-–—|•·»]+ |—|｜|\n")
_PRICE = rf"(?:{cues.PRICE.pattern})"
_SCORE = r"\d+(?:[.,]\d)? ?/ ?(?:5|10|100)\b"
_TRAILER = re.compile(
    rf"(?: ?[(\[][^()\[\]]*(?:{_PRICE}|{_SCORE}|(?i:{cues.AWARD.pattern}))[^()\[\]]*[)\]]"
    rf"|,? (?:(?:for|from|at|only|now|für|ab|à|por|da|voor) )?{_PRICE}(?: ?[-–] ?{_PRICE})?(?:/\w+| (?:at|from) \w+)?"
    rf"|, {_PRICE}, [\w.&' ]{{2,25}}|, (?i:best|our|the best) [^,]{{3,40}}"
    r"| [Rr]eview)$"
)
_BYLINE = re.compile(r"(?:,? by)+ (?:[A-Z][\w.'’-]* ?){2,4}$")
_EDGES = " :：,;-–—|•·*"
_ORNAMENT = re.compile(r"^[\u2190-\u2bff\ufe0f\U0001f000-\U0001faff ]+|[\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]+$")


@dataclass(frozen=True)
class Heading:
    """The fields that hold a name, and the text of the item below them."""

    fields: Sequence[Field]
    context: str = ""


def parts_of(text: str) -> list[str]:
    """The stretches between separators, less the rank and the prices. Never empty."""
    parts: list[str] = []
    for piece in _SEPARATOR.split(cues.RANK.sub("", text, 1)):
        if parts and parts[-1].count("(") > parts[-1].count(")"):
            start = text.find(parts[-1])
            parts[-1] = text[start : text.find(piece, start + len(parts[-1])) + len(piece)]
        else:
            parts.append(piece)
    trimmed = [_trim(part) for part in parts]
    return [part for part in trimmed if any(map(str.isalpha, cues.PRICE.sub("", part)))] or [text.replace("\n", " ")]


def _trim(part: str) -> str:
    part = cues.RANK.sub("", _ORNAMENT.sub("", part.strip()), 1).strip(_EDGES)
    while (shorter := _TRAILER.sub("", part).strip(_EDGES)) not in (part, ""):
        part = shorter
    return part


def likeness(part: str) -> float:
    """How much the text alone looks like a product's name rather than praise for it."""
    words = words_of(part) or [""]
    capitals = sum(not word.islower() for word in words) / len(words)
    coded = any(word[1:] != word[1:].lower() or not word.isalpha() for word in words)
    award = cues.AWARD.search(part)
    return capitals + 0.3 * coded - (0 if not award else 1.5 if award.start() < 5 else 0.8)


def bare_names(headings: Sequence[Heading]) -> list[str]:
    """A page puts its hooks on one side of the names, so its headings vote on which part is the name."""
    texts = [_marked_text(heading.fields) for heading in headings]
    if _counts_along(texts):
        texts = [text.partition(" ")[2] for text in texts]
    split = [parts_of(text) for text in texts]
    repeats = Counter(part for parts in split for part in set(parts))
    scores = [
        [likeness(part) + _echo(part, heading.context) - (repeats[part] > 1) * 0.5 for part in parts]
        for parts, heading in zip(split, headings, strict=True)
    ]
    leads = [row[0] - max(row[1:]) for row in scores if len(row) > 1]
    first_is_usual = 0.1 + (0.7 * sum(leads) / len(leads) if leads else 0)
    hooked = len(leads) > len(headings) / 2
    names = []
    for text, parts, row in zip(texts, split, scores, strict=True):
        row[0] += max(-0.8, min(0.8, first_is_usual))
        # Where hooks are not the custom, a separator between two name-like parts is in the name: "Sky: Part Two".
        whole = not hooked and len(parts) > 1 and "\n" not in text and min(map(likeness, parts)) > 0.45
        whole |= len(parts) > 1 and "\n" not in text and max(row) - sorted(row)[-2] < 0.15
        names.append(_trim(text) if whole else parts[row.index(max(row))])
    if sum(bool(_BYLINE.search(name)) for name in names) > len(names) / 2:
        names = [_BYLINE.sub("", name) or name for name in names]
    return names


def _counts_along(texts: Sequence[str]) -> bool:
    """A bare number opens a rank only in a row of them: "7 Wonders" is a name."""
    matches = [re.match(r"(\d{1,3}) \w", text) for text in texts]
    numbers = [int(match[1]) for match in matches if match]
    return len(numbers) == len(texts) > 1 and all(abs(a - b) == 1 for a, b in pairwise(numbers))


def _marked_text(fields: Sequence[Field]) -> str:
    """With a line break where a rank or an award has an element of its own, and so may need no separator."""
    text = join_text(fields)
    for cut in range(1, min(len(fields), 6)):
        before, after = join_text(fields[:cut]), join_text(fields[cut:])
        badge_first = before.isdigit() and len(before) < 3
        badge_first |= fields[cut - 1].node.tag in ("span", "small", "em") and bool(cues.AWARD.match(before))
        badge_last = fields[cut].node.tag in ("span", "small", "em") and bool(cues.AWARD.match(after))
        if (badge_first or badge_last or fields[cut].line != fields[cut - 1].line) and (
            before.isdigit() or not _SEPARATOR.search(cues.RANK.sub("", text, 1))
        ):
            return f"{before}\n{after}"
    return text


def _echo(part: str, context: str) -> float:
    """A review calls the product by its name, spelled the same way."""
    words = words_of(part) or [""]
    proper = [word for word in words if not word.islower()]
    echoed = sum(word in context for word in proper) / len(words)
    return 1.5 * echoed + 0.5 * (part in context)
