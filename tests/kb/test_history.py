from datetime import datetime

import pytest

from openceres.errors import InputError
from openceres.kb.rollback import roll_back
from openceres.pipeline import steps
from openceres.report.inspection import stored_page
from openceres.site.file import add_site, make_site
from openceres.store.base import utc_now
from openceres.store.packs import packs_folder
from openceres.store.runs import STAGES, list_runs
from openceres.store.versions import current_version, list_versions
from tests.support import library

pytestmark = pytest.mark.slow


def set_price(folder, price, n=0):
    (folder / f"{n}.html").write_text(library.page(n, {"Price": price}))


def prices(home, as_of=None, n=0):
    facts = library.current_facts(home, as_of=as_of)
    return [value for subject, label, value in facts if (subject, label) == (library.book(n)[0], "Price")]


def run_up_to_publish(home, run_id):
    for stage in STAGES[:-1]:
        steps.run_stage(home, "books", run_id, stage)


def test_a_fact_that_returns_keeps_its_row_and_its_absence_is_known(home, folder, first_run):
    [original] = library.rows(home, "SELECT id, first_seen FROM triples WHERE object = '$12.50'")
    moments = [utc_now()]
    for price in ("$20.00", "$12.50"):
        set_price(folder, price)
        library.run(home, folder)
        moments.append(utc_now())
    assert library.rows(home, "SELECT id, first_seen FROM triples WHERE object = '$12.50'") == [original]
    assert [prices(home, moment) for moment in moments] == [["$12.50"], ["$20.00"], ["$12.50"]]
    assert prices(home, "2001-01-01") == []
    assert library.rows(home, f"FROM triples_as_of('{moments[1]}') WHERE retired_at IS NOT NULL") == []


def test_rollback_goes_further_back_each_time_and_loses_no_history(home, folder, first_run):
    original = library.rows(home, "SELECT id, first_seen FROM current_triples ORDER BY id")
    set_price(folder, "$20.00")
    library.run(home, folder)
    library.write_pages(folder, [8])
    library.run(home, folder)
    before_rollback = utc_now()
    assert (roll_back(home, "books").restores, len(library.current_facts(home)), prices(home)) == (2, 40, ["$20.00"])
    assert roll_back(home, "books").restores == 1
    assert library.rows(home, "SELECT id, first_seen FROM current_triples ORDER BY id") == original
    assert len(library.current_facts(home, as_of=before_rollback)) == 45
    with pytest.raises(InputError, match="No earlier version"):
        roll_back(home, "books")
    with pytest.raises(InputError, match="no version 99"):
        roll_back(home, "books", 99)
    counts = library.run(home, folder).stages["publish"].counts
    assert counts.items() >= {"version": 6, "facts": 45, "added": 6, "retired": 1}.items()


def test_publishing_twice_changes_nothing(home, first_run):
    before = home.kb_path.read_bytes()
    outcome = steps.run_stage(home, "books", first_run.run_id, "publish")
    assert outcome.counts == first_run.stages["publish"].counts
    assert steps.check_gate(home, "books", first_run.run_id, "publish").passed
    assert (len(list_versions(home.store, "books")), home.kb_path.read_bytes()) == (1, before)


@pytest.mark.parametrize("order", [("earlier", "later"), ("later", "earlier")])
def test_of_two_overlapping_runs_the_one_that_looked_later_wins(home, folder, first_run, order):
    add_site(home, make_site("books", {"source": str(folder), "render": False}))
    set_price(folder, "$20.00")
    set_price(folder, "$21.00", n=1)
    run_up_to_publish(home, "earlier")
    set_price(folder, "$30.00")
    library.write_pages(folder, [1])
    run_up_to_publish(home, "later")
    for run_id in order:
        steps.run_stage(home, "books", run_id, "publish")
        assert steps.check_gate(home, "books", run_id, "publish").passed
    assert (prices(home), prices(home, n=1), len(library.current_facts(home))) == (["$30.00"], ["$13.50"], 40)


def test_a_run_that_loses_the_race_for_its_number_builds_on_the_winner(home, folder, first_run, monkeypatch):
    add_site(home, make_site("books", {"source": str(folder), "render": False}))
    run_up_to_publish(home, "winner")
    set_price(folder, "$30.00")
    run_up_to_publish(home, "loser")
    create = home.store.create

    def overtaken(key, data):
        monkeypatch.undo()
        steps.run_stage(home, "books", "winner", "publish")
        return create(key, data)

    monkeypatch.setattr(home.store, "create", overtaken)
    steps.run_stage(home, "books", "loser", "publish")
    assert [version.run_id for version in list_versions(home.store, "books")][:2] == ["loser", "winner"]
    assert prices(home) == ["$30.00"]


@pytest.mark.parametrize("days", [(1, 2, 3), (3, 1, 2, 2), (None, 2, 3, 1)], ids=str)
def test_an_archive_replays_into_the_same_history_in_any_order(home, tmp_path, days):
    def capture(day, n, content):
        return f"2024-03-0{day}T10:00:00Z", f"https://stacks.test/{n}", content

    captures = [capture(1, n, library.page(n)) for n in range(5)]
    captures += [capture(2, 0, library.page(0, {"Price": "$20.00"})), capture(2, 5, library.page(5))]
    captures += [capture(3, 0, library.page(0)), capture(3, 1, 404)]
    archive = library.write_warc(tmp_path / "stacks.warc.gz", captures)
    for day in days:
        library.run(home, archive, options={"as_of": day and f"2024-03-0{day}"})
    assert [prices(home, f"2024-03-0{day}") for day in (1, 2, 3)] == [["$12.50"], ["$20.00"], ["$12.50"]]
    assert library.current_facts(home, as_of="2024-02-29") == set()
    assert library.current_facts(home, as_of="2024-03-01") == library.expected_facts(range(5))
    assert library.current_facts(home) == library.expected_facts([0, 2, 3, 4, 5])
    assert library.rows(home, "SELECT first_seen, last_seen, retired_at FROM triples WHERE object = '$20.00'") == [
        {"first_seen": (seen := datetime(2024, 3, 2, 10)), "last_seen": seen, "retired_at": datetime(2024, 3, 3, 10)}
    ]


def test_pruning_keeps_every_page_that_a_fact_cites(home, folder, first_run):
    for token, price in (("a", "$20.00"), ("b", "$20.00"), ("c", "$20.00"), ("d", "$20.00")):
        library.write_pages(folder, range(8), token=token)
        (folder / "0.html").write_text(library.page(0, {"Price": price}, token=token))
        library.run(home, folder, keep_runs=2)
    assert len(list_runs(home.store, "books")) == 2
    assert [version.number for version in list_versions(home.store, "books")] == [5, 4]
    assert len(home.store.entries(packs_folder("books"))) == 3
    assert not (home.root / "store" / first_run.folder).exists()
    for fact in library.rows(home, "FROM triples WHERE predicate = 'Price'"):
        [element] = stored_page(home, "books", fact["snapshot"]).root.xpath(fact["xpath"])
        assert element.text == fact["object"]


def test_an_unchanged_night_stores_little_and_a_model_goes_with_its_last_version(home, folder, first_run):
    def stored(part=""):
        return {entry.key: entry.size for entry in home.store.entries(f"sites/books{part}")}

    before, [first_model] = stored(), stored("/models")
    library.run(home, folder)
    assert sum(stored().values()) - sum(before.values()) < 300_000
    assert list(stored("/models")) == [first_model]
    for _ in range(2):
        library.run(home, folder, method="colon", keep_runs=2)
    assert list(stored("/models")) == [current_version(home.store, "books").model_key] != [first_model]
