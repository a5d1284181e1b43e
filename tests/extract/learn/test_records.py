import pytest

from tests.support.full_method import NAMES, basics, maker, pairs_of, site, table
from tests.support.shop import all_facts, grouped

VERDICTS = [
    "It has stood in our kitchen for a year now and it still does not wobble or creak when the children climb on it.",
    "The parcel came quickly, but one of the legs had a scratch that no amount of polishing would ever take out.",
    "Good for the money, light enough to carry with one hand, and the seat is much more comfortable than it looks.",
]


def second_page(extra):
    return all_facts(site(lambda n: table(basics(n)) + extra(n), 6))[1]


def plain(facts):
    return pairs_of(fact for fact in facts if fact.record is None and fact.basis == "label")


def test_a_tables_cells_go_under_their_stacked_and_spanning_headers():
    def sales(n):
        return f"""<h2>Sales</h2><table><thead>
            <tr><th rowspan=2>Year<th rowspan=2>Region<th colspan=2>Units<tr><th>Sold<th>Returned</thead>
            <tr><td rowspan=2>2021<td>North<td>{100 + n}<td>{n}<tr><td>South<td>{200 + n}<td>{10 + n}
            <tr><td rowspan=2>2022<td>North<td>{300 + n}<td><tr><td><td><td>
            <tr><td>2023<td>East<td>{400 + n}<td></table>"""

    facts = second_page(sales)
    assert grouped(facts, "record") == [
        {"Year": "2021", "Region": "North", "Sold": "101", "Returned": "1"},
        {"Year": "2021", "Region": "South", "Sold": "201", "Returned": "11"},
        {"Year": "2022", "Region": "North", "Sold": "301"},
        {"Year": "2023", "Region": "East", "Sold": "401"},
    ]
    assert {fact.section for fact in facts if fact.predicate == "Sold"} == {("Sales", "Units")}
    assert {fact.subject for fact in facts} == {NAMES[1]}
    assert plain(facts) == set(basics(1).items())


def test_a_table_made_of_blocks_has_headers_too():
    def line(css, *cells):
        return f'<div class="{css}">{"".join(f"<div>{cell}</div>" for cell in cells)}</div>'

    def sales(n):
        rows = (line("row", 2020 + k, maker(n + k), 100 * k + n) for k in range(4))
        return f"<h2>Sales history</h2><div>{line('row head', 'Year', 'Dealer', 'Sold')}{''.join(rows)}</div>"

    assert grouped(second_page(sales), "record") == [
        {"Year": str(2020 + k), "Dealer": maker(1 + k), "Sold": str(100 * k + 1)} for k in range(4)
    ]


def test_reviews_are_records_without_their_buttons():
    def reviews(n):
        shown = (
            f'<li class="review"><b class="author">{maker(n + k)}</b><p class="date">{k + 1} May 202{n}</p>'
            f"<p>{VERDICTS[(n + k) % 3]} Mine is the {NAMES[n]}.</p><button>Helpful</button></li>"
            for k in range(1 + n % 3)
        )
        return f"<h2>Reviews</h2><ul>{''.join(shown)}</ul>"

    assert [list(record.values()) for record in grouped(second_page(reviews), "record")] == [
        [maker(1 + k), f"{k + 1} May 2021", f"{VERDICTS[1 + k]} Mine is the Birch."] for k in range(2)
    ]


@pytest.mark.parametrize("most", [1, 2])
def test_a_change_is_a_record_and_no_current_fact(most):
    def history(n):
        entries = (
            f'<div class="change"><h4>Note {k + 1} by {maker(n + k)}</h4>'
            f"{table({'Height:': f'<i>{40 + n + k} cm</i> → <i>{41 + n + k} cm</i>'})}<p>{VERDICTS[k]}</p></div>"
            for k in range(1 if n % 2 else most)
        )
        return "<h2>History</h2>" + "".join(entries)

    heights = [(fact.object, fact.record) for fact in second_page(history) if " cm" in fact.object]
    assert heights == [("73 cm", None), ("Height: 41 cm → 42 cm", 1)]


def test_a_comparison_gives_nothing_about_the_others():
    def comparison(n):
        heads = "".join(f"<th>{NAMES[n + k]}</th>" for k in range(3))
        rows = (
            f"<tr><th>{name}</th>{''.join(f'<td>{n + k + 3} {unit}</td>' for k in range(3))}</tr>"
            for name, unit in units
        )
        return f"<h2>Compare</h2><table><tr><th></th>{heads}</tr>{''.join(rows)}</table>"

    units = [("Weight", "kg"), ("Legs", "legs"), ("Warranty", "years")]
    facts = second_page(comparison)
    assert set(basics(1).items()) <= plain(facts)
    assert not {"5 kg", "6 kg", "5 years"} & {fact.object for fact in facts}
