"""Makes one row of a fact that a page states in several ways. Where they disagree, what it shows wins."""

from collections.abc import Sequence
from dataclasses import replace

from openceres.extract.declared.agreement import agree, stock_term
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
    if all(fact.basis == "label" for fact in facts):
        return list(facts)
    rows: list[Fact] = []
    others: list[Fact] = []
    for fact in facts:
        is_of_topic = fact.item is None and fact.record is None
        (rows if is_of_topic and fact.basis in ("label", "taught") else others).append(fact)
    for basis in ("inferred", "markup"):
        witnesses = [fact for fact in others if fact.basis == basis and fact.item is None and fact.record is None]
        shown = [(position, _meaning(row)) for position, row in enumerate(rows)] if witnesses else []
        for fact in witnesses:
            _add(fact, rows, shown, language)
    return rows + [fact for fact in others if fact.item is not None or fact.record is not None]


def _add(fact: Fact, rows: list[Fact], shown: Sequence[tuple[int, str | None]], language: str | None) -> None:
    meaning, name = _meaning(fact), label_key(fact.predicate)
    rivals = [n for n, own in shown if (own and own == meaning) or label_key(rows[n].predicate) == name]
    is_disputed = meaning not in _MANY and any(_contradicts(rows[n], fact, meaning) for n in rivals)
    value = fact.stated.value if fact.stated else fact.object
    same = next((n for n in rivals if agree(meaning, rows[n].object, value, language)), None)
    if same is None and not is_disputed:
        akin = (n for n, own in shown if own is None or _may_mean(own, meaning))
        same = next((n for n in akin if _is_restated(rows[n].object, meaning, value, language)), None)
    if same is not None:
        rows[same] = _joined(rows[same], fact)
    elif not is_disputed and not (fact.stated and fact.stated.confirms):
        rows.append(fact)


def _joined(row: Fact, witness: Fact) -> Fact:
    stated = witness.stated or Stated(witness.relation, witness.object)
    # Two witnesses are surer than either.
    row = replace(row, confidence=1 - (1 - row.confidence) * (1 - witness.confidence))
    if row.basis != "inferred":
        relation = row.relation or (witness.relation if _is_seeded(witness) else None)
        return replace(row, relation=relation, stated=stated if stated.relation or not row.stated else row.stated)
    named = row if _is_seeded(row) or (row.relation and witness.predicate == "lowPrice") else witness
    return replace(row, predicate=named.predicate, relation=named.relation, basis="markup", stated=stated)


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


def _is_restated(shown: str, meaning: str | None, declared: str, language: str | None) -> bool:
    """Whether a value under a label that does not say so is the declared one. Equal figures alone prove nothing."""
    if meaning in _MEASURED and not suits(meaning, shown):
        return False
    if not agree(meaning, shown, declared, language) or _is_common(shown):
        return False
    return meaning not in PRICES or not any(map(str.isalpha, shown)) or mentions_money(shown)


def _is_common(value: str) -> bool:
    """Such a value turns up under any label by chance."""
    term = read_term(value)
    return len(value) < 3 or (term is not None and (not term.sure or term.name in ("true", "false")))


def _meaning(fact: Fact) -> str | None:
    told = fact.stated.relation if fact.stated else None
    return told or (standard_relation(fact.predicate) if fact.basis == "label" else None) or fact.relation


def _may_mean(own: str, meaning: str | None) -> bool:
    """A shop may call its only price the regular one."""
    return (own in PRICE_OR_FORMER and meaning in PRICE_OR_FORMER) or (own in _COUNTS and meaning in _COUNTS)
