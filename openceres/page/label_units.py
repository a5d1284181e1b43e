"""The unit or scale that a label gives to its values, as in "Weight (g)" and "Revenue, in $ millions"."""

import re
from functools import lru_cache
from typing import NamedTuple

from openceres.page.currencies import is_currency
from openceres.page.locales import conventions_of
from openceres.page.magnitudes import magnitude_of, split_magnitude
from openceres.page.quantities import is_known_unit
from openceres.page.values import Reading

# A bracket that follows its word without a space is a plural ending, as in "Page(s)".
_REMARK = re.compile(r"(.+?)(?:(?: [(\[]|[(（](?!e?[sn]\)))([^()\[\]（）]{1,24})[)\]）]|(?:,| in| en) ([^,]{1,16}))")
_MINIMUM = re.compile(r"min\.?", re.IGNORECASE)
_OF_TIME = re.compile(r"time|dur[aeé]|length|dauer|zeit|temps|tiempo", re.IGNORECASE)
_THOUSANDS = re.compile(r"['’,]?000s?")


class LabelUnit(NamedTuple):
    """`name` is the label without the unit."""

    name: str
    unit: str | None = None
    magnitude: int = 1

    def applied_to(self, reading: Reading) -> Reading:
        """A value's own unit wins over the label's."""
        if reading.number is None and not reading.numbers:
            return reading
        scale = self.magnitude if not reading.unit or is_currency(reading.unit) else 1
        point, comma = (number and number * scale for number in reading.numbers or (None, None))
        return reading._replace(
            number=reading.number and reading.number * scale,
            unit=reading.unit or self.unit,
            numbers=reading.numbers and (point, comma),
        )


@lru_cache(maxsize=4096)
def unit_in_label(label: str, language: str | None = None) -> LabelUnit:
    if not (found := _REMARK.fullmatch(label.rstrip(": ："))):
        return LabelUnit(label)
    name, remark, conventions = found[1], (found[2] or found[3]).strip().removeprefix("in "), conventions_of(language)
    words = re.sub(r"^([$€£¥₹])(?=\w)", r"\1 ", remark).split()
    currency = next(filter(is_currency, words), None)
    rest = " ".join(word for word in words if word not in (currency, "in", "of"))
    if _THOUSANDS.fullmatch(rest):
        return LabelUnit(name, currency, 1000)
    of_money = split_magnitude(rest, conventions, currency, is_money=True) if currency else (1, rest)
    if magnitude := magnitude_of(rest, conventions) or (of_money[0] if currency and not of_money[1] else None):
        return LabelUnit(name, currency, magnitude)
    is_minimum = _MINIMUM.fullmatch(remark) and not _OF_TIME.search(name)
    is_size = len(remark) == 1 and remark in "SMH"
    is_unit = is_known_unit(remark, conventions) and not (is_minimum or is_size)
    return LabelUnit(name, remark.rstrip(".")) if is_unit else LabelUnit(label)
