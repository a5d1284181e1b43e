"""Names the values that have neither a label nor a known kind."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple

from openceres.extract.model.roles import KINDS
from openceres.extract.model.words import words_in
from openceres.extract.sample.outline import Leaf
from openceres.extract.template.wording import wording
from openceres.page.relations import mentions_money
from openceres.page.strings import has_letter
from openceres.page.values import day_in, read_value

_NEAREST_ELEMENTS = 3
_FORMS = {
    "year": r"(?:1[5-9]|20)\d\d",
    "years": r"\d{4} ?[-–] ?\d{4}",
    "time": r"\d\d?:\d\d.{0,12}",
    "percentage": r".{0,12}\d ?%",
}
_UNITS = {
    "duration": "s sec min mins minute minutes h hr hrs hour hours day days",
    "weight": "mg g kg t oz lb lbs",
    "length": "mm cm m km in ft mi",
    "area": "m² m2 ft² ha",
    "volume": "ml cl l",
    "size": "kb mb gb tb",
}
_QUANTITY_OF = {unit: name for name, units in _UNITS.items() for unit in units.split()}
# In a class name these words are about looks. A kind is no name for a value that the model found to be of none.
_NO_NAMES = frozenset(
    [*words_in("area class code color content details format height label position size style type width"), *KINDS]
)
_LONGEST_NOTE = 60


class Field(NamedTuple):
    """The parts of one text differ in `form`, or else in their `position` among the parts of that form."""

    kind: str
    place: int
    form: str = ""
    position: int = 0


class Unlabelled(NamedTuple):
    """`owner` tells apart the topics, records and items of a sample."""

    field: Field
    owner: Hashable
    leaf: Leaf
    text: str


def name_fields(values: Iterable[Unlabelled]) -> dict[Field, str]:
    """Two fields that one thing has never share a name. The later one gets a number."""
    fields: dict[Field, list[Unlabelled]] = defaultdict(list)
    for value in values:
        fields[value.field].append(value)
    names: dict[Field, str] = {}
    owners: dict[str, set[Hashable]] = defaultdict(set)
    for field, own in sorted(fields.items(), key=lambda entry: entry[0].kind == "other"):
        stem, holders = _name(own) if field.kind == "other" else field.kind, {value.owner for value in own}
        numbered = (f"{stem} {number}" if number > 1 else stem for number in count(1))
        names[field] = next(name for name in numbered if holders.isdisjoint(owners[name]))
        owners[names[field]] |= holders
    return names


def _name(values: Sequence[Unlabelled]) -> str:
    """The page's own word goes before one for the texts' form."""
    words = Counter(word for value in values if not value.field.form for word in _attribute_words(value.leaf))
    forms = Counter(form_of(value.text) for value in values)
    # A state such as `open` is on fewer of the elements than their name.
    usual = (word for word, uses in words.items() if uses == len(values))
    return next(usual, None) or forms.most_common(1)[0][0]


def _attribute_words(leaf: Leaf) -> Iterator[str]:
    """Those among the names that developers gave to the nearest elements, the most specific first."""
    near = islice(leaf.branch.lineage(), _NEAREST_ELEMENTS)
    names = (name for branch in near for name in f"{branch.names} {branch.classes}".split() if name.isascii())
    last_words = (word for name in names for word in words_in(name)[-1:])
    return iter(dict.fromkeys(word for word in last_words if wording(word).attribute and word not in _NO_NAMES))


def form_of(text: str) -> str:
    if day_in(text):
        return "date"
    if name := next((name for name, pattern in _FORMS.items() if re.fullmatch(pattern, text)), None):
        return name
    typed = read_value(text, None)
    if typed.number is not None or not has_letter(text):
        unit = typed.unit or ""
        return "amount" if mentions_money(unit) else _QUANTITY_OF.get(unit.lower(), "number")
    return "note" if len(text) <= _LONGEST_NOTE else "text"
