"""Makes one row of a fact that a page states in several ways. Where they disagree, what it shows wins."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from openceres.extract.declared.agreement import agreeing, stock_term
from openceres.page.fact import Fact, Stated
from openceres.page.relations import PRICE_OR_FORMER, PRICES, mentions_money, standard_relation, suits
from openceres.page.terms import IN_STOCK, is_on_order, read_term
from openceres.page.text import label_key
from openceres.page.values import read_value

# Another value of these is one more, and no contradiction.
_MANY = frozenset({"image", "description", "category", "keywords", "genre", "author", "actor", "sameAs"})
_COUNTS = frozenset({"ratingCount", "reviewCount"})
_MEASURED = PRICES | _COUNTS | {"ratingValue", "weight", "height", "width", "depth"}


def merge_witnesses(facts: Sequence[Fact], language: str | None) -> list[Fact]:
    """A label names the row, else the markup, else the model. Its object is always the shown text."""
    rows: list[Fact] = []
    others: list[Fact] = []
    witnesses: dict[str, list[Fact]] = {"inferred": [], "markup": []}
    for fact in facts:
        (witnesses.get(fact.basis, rows) if fact.item is None and fact.record is None else others).append(fact)
    if not any(witnesses.values()) and all(fact.basis == "label" for fact in facts):
        return list(facts)
    for own in filter(None, witnesses.values()):
        meanings, names = list(map(_meaning, rows)), [label_key(row.predicate) for row in rows]
        for fact in own:
            _add(fact, rows, meanings, names, language)
    return rows + others


def _add(fact: Fact, rows: list[Fact], meanings: Sequence[str | None], names: list[str], language: str | None) -> None:
    """`meanings` and `names` are those of the first rows, which have other kinds of witnesses than this."""
    meaning, name = _meaning(fact), label_key(fact.predicate)
    agrees = agreeing(meaning, fact.stated.value if fact.stated else fact.object, language)
    same, is_disputed = None, False
    if name in names or (meaning and meaning in meanings):
        rivals = [n for n, own in enumerate(meanings) if (own and own == meaning) or names[n] == name]
        same = next((n for n in rivals if agrees(rows[n].object)), None)
        is_disputed = (
            same is None and meaning not in _MANY and any(_contradicts(rows[n], fact, meaning) for n in rivals)
        )
    if same is None and not is_disputed:
        same = _restating(rows, meanings, meaning, agrees)
    if same is not None:
        rows[same] = _joined(rows[same], fact)
        names[same] = label_key(rows[same].predicate)
    elif not is_disputed and not (fact.stated and fact.stated.confirms):
        rows.append(fact)


def _joined(row: Fact, witness: Fact) -> Fact:
    stated = witness.stated or Stated(witness.relation, witness.object)
    if row.basis != "inferred":
        relation = row.relation or (witness.relation if _is_seeded(witness) else None)
        told = stated if stated.relation or not row.stated else row.stated
        return replace(row, relation=relation, stated=told)
    named = row if _is_seeded(row) or (row.relation and witness.predicate == "lowPrice") else witness
    # The declared value would be published by itself, so the row is at least as sure as that.
    confidence = max(row.confidence, witness.confidence)
    return replace(
        row, confidence=confidence, predicate=named.predicate, relation=named.relation, basis="markup", stated=stated
    )


def _contradicts(row: Fact, witness: Fact, meaning: str | None) -> bool:
    """A text such as "On request" or "From 5 to 9 €" gives no price, and "Ships in 3 days" does not tell the stock."""
    if meaning in PRICE_OR_FORMER:
        reading = read_value(row.object, None, is_price=True)
        return reading.number is not None or reading.numbers is not None
    if meaning != "availability":
        return True
    return stock_term(row.object) is not None or (is_on_order(row.object) and stock_term(witness.object) == IN_STOCK)


def _is_seeded(fact: Fact) -> bool:
    return fact.stated is not None and fact.relation != fact.stated.relation


def _restating(
    rows: Sequence[Fact], meanings: Sequence[str | None], meaning: str | None, agrees: Callable[[str], bool]
) -> int | None:
    """The row that has the declared value under a label that does not say so. Equal figures alone prove nothing."""
    # A shop may call its only price the regular one.
    akin = PRICE_OR_FORMER if meaning in PRICE_OR_FORMER else _COUNTS if meaning in _COUNTS else ()
    for position, own in enumerate(meanings):
        if own is not None and own not in akin:
            continue
        shown = rows[position].object
        if (meaning in _MEASURED and not suits(meaning, shown)) or not agrees(shown) or _is_common(shown):
            continue
        if meaning not in PRICES or not any(map(str.isalpha, shown)) or mentions_money(shown):
            return position
    return None


def _is_common(value: str) -> bool:
    """Such a value turns up under any label by chance."""
    term = read_term(value)
    return len(value) < 3 or (term is not None and (not term.sure or term.name in ("true", "false")))


def _meaning(fact: Fact) -> str | None:
    told = fact.stated.relation if fact.stated else None
    return told or (standard_relation(fact.predicate) if fact.basis == "label" else None) or fact.relation
