import pytest

from openceres.extract.roundups.lines import Outline
from openceres.extract.roundups.names import Heading, bare_names
from tests.extract.roundups.layouts import page_of


def names(*headings, context=""):
    outline = Outline(page_of("".join(f"<h2>{heading}</h2>" for heading in headings)))
    return bare_names([Heading(outline.fields_in(element), context) for element in outline.page.root.iter("h2")])


@pytest.mark.parametrize(
    "heading",
    [
        "3. Halden K300",
        "3.Halden K300",
        "#3 Halden K300",
        "No. 3: Halden K300",
        "3) Halden K300",
        "3 – Halden K300",
        "Platz 3: Halden K300",
        "🥇 Halden K300",
        "Best budget: Halden K300",
        "Our Pick | Halden K300",
        "3. Best for Small Kitchens: Halden K300 ($39.99)",
        "Halden K300 – Best Overall",
        "Halden K300—the quiet one",
        "Halden K300 (Best Value)",
        "Halden K300, best for tea",
        "Halden K300 for $39",
        "Halden K300, £39, Shopmart",
        "Halden K300 - 39,99 €",
        "Halden K300 (4.5/5)",
        "Halden K300 review",
        "Meilleur rapport qualité-prix : Halden K300",
        "<span>3</span>Halden K300",
        "<span>Best overall</span> Halden K300",
        "Editor’s choice<br>Halden K300",
    ],
)
def test_rank_award_and_price_are_dropped(heading):
    assert names(heading) == ["Halden K300"]


@pytest.mark.parametrize(
    "name",
    ["3M Aura 9205", "1More Q30", "7 Wonders", "2.1 Sound Bar", "Nest Cam (battery, 2021)", "Top Flite XL", "X-T5"],
)
def test_what_belongs_to_the_name_stays(name):
    assert names(name) == [name]


def test_a_subtitle_stays_where_the_page_uses_no_hooks():
    titles = ["Harbour Lights", "Iron Road: Northern Lines", "Moss"]
    assert names(*titles) == titles


def test_the_other_headings_show_which_side_the_hook_is_on():
    found = names("Best overall: Brenna Swift", "Best value: Okoro One", "Small Kitchens: Tilly Travel")
    assert found == ["Brenna Swift", "Okoro One", "Tilly Travel"]


def test_the_review_shows_which_part_is_the_name():
    assert names("Quiet Power: Halden Aero", context="We liked the Halden Aero a lot.") == ["Halden Aero"]


def test_ranks_without_punctuation_go_when_they_count_up():
    assert names("1 Brenna Swift", "2 Okoro One", "3 Tilly") == ["Brenna Swift", "Okoro One", "Tilly"]
