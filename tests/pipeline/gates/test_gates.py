import duckdb
import pytest

from openceres.errors import HeldBackError, InputError
from openceres.pipeline import steps
from openceres.pipeline.gates.checks import waivers
from openceres.site.file import add_site, make_site
from openceres.site.gate_limits import GateLimits, Invariants
from openceres.store.runs import STAGES, list_runs, read_run
from tests.support import library

pytestmark = pytest.mark.slow

_BASELINE = "INSERT INTO baseline SELECT page, label, {kept}, {filled}, false FROM facts"
_ITEMS = "UPDATE pages SET kind = 'list'; UPDATE facts SET item = {item}, label = {label}"
_CHANGED = """
    INSERT INTO changed_predicates VALUES ('page', 'Price', 8, ['number in $'], 12, 20, NULL, NULL, true, '$0');
    INSERT INTO changed_values BY NAME SELECT 'page' AS scope, label, page, object, object AS old_object FROM facts
    WHERE label = 'Price'; UPDATE changed_values SET """

# How to spoil a sound run's stage file so that each check fails.
SPOILERS = {
    "min_pages": ("crawl", "DELETE FROM pages"),
    "max_failed_share": ("crawl", "INSERT INTO left_out SELECT range, 'failed', 'HTTP 503' FROM range(9)"),
    "max_same_body_share": ("crawl", "UPDATE pages SET snapshot = 'same'"),
    "min_pages_ratio": ("crawl", "UPDATE about SET last_pages_read = 20"),
    "min_rendered_share": ("render", "UPDATE sample SET chosen = true, problem = 'the tab crashed'"),
    "min_candidates_per_page": ("candidates", "DELETE FROM pairs"),
    "max_candidates_per_field": ("candidates", "INSERT INTO pairs SELECT pairs.* FROM pairs, range(2000)"),
    "min_topics": ("align", "DELETE FROM topics"),
    "min_seed_labels": ("align", "DELETE FROM labels"),
    "min_labels": ("propagate", "DELETE FROM labels"),
    "max_labelled_share": ("propagate", "UPDATE about SET fields = 40"),
    "min_agreement": ("train", "UPDATE model SET held_out = 100, agreed = 10"),
    "max_boilerplate_share": ("train", "UPDATE model SET boilerplate = 100, leaked = 90"),
    "min_triples": ("extract", "DELETE FROM facts"),
    "max_unread_share": ("extract", "INSERT INTO failed SELECT range, 'too large' FROM range(4)"),
    "max_duplicate_triples": ("extract", "INSERT INTO facts FROM facts LIMIT 1"),
    "max_incomplete_triples": ("extract", "UPDATE facts SET subject = NULL WHERE page = '1.html'"),
    "min_triples_per_page_ratio": (
        "extract",
        _BASELINE.format(kept=True, filled=True) + "; DELETE FROM facts WHERE position > 1",
    ),
    "max_emptied_share": (
        "extract",
        _BASELINE.format(kept=True, filled=True) + "; DELETE FROM facts WHERE page < '3.html'",
    ),
    "max_fill_drop": ("extract", _BASELINE.format(kept=True, filled="label <> 'Price'")),
    "max_taught_loss": ("extract", "INSERT INTO taught VALUES ('Photo', 'img', '{}', false, 8, 5)"),
    "max_retired_share": ("extract", _BASELINE.format(kept=False, filled=True)),
    "min_reproduced_share": ("extract", "INSERT INTO reproduction VALUES (90, 10, 'Price')"),
    "max_subject_change": ("extract", "INSERT INTO subjects SELECT page, false, 'Old', 'New', NULL FROM pages"),
    "max_template_code_share": ("extract", _CHANGED + "object = '{{ price }}'"),
    "max_type_change": ("extract", _CHANGED + "type = 'text'"),
    "max_variety_drop": ("extract", _CHANGED + "object = '$0'"),
    "max_range_change": ("extract", _CHANGED + "ratio = 100"),
    "max_shifted_share": ("extract", _CHANGED + "shifted_from = 'Pages'"),
    "max_swapped_share": ("extract", _CHANGED + "swapped_from = '0.html'"),
    "min_items_per_page": ("extract", _ITEMS.format(item=1, label="'product_name'")),
    "min_named_share": ("extract", _ITEMS.format(item="position", label="'purchase_link'")),
    "min_linked_share": ("extract", _ITEMS.format(item="position", label="'product_name'")),
    "max_version_mismatches": ("publish", "UPDATE verification SET version_mismatches = 1"),
    "max_kb_mismatches": ("publish", "UPDATE verification SET kb_mismatches = 1"),
}


def spoil(home, record, check):
    stage, sql = SPOILERS[check]
    with duckdb.connect(home.store.local_copy(record.file_key(stage))) as db:
        db.execute(sql)
    return stage


def test_every_check_has_a_case_in_which_it_fails():
    assert SPOILERS.keys() == GateLimits.model_fields.keys() | Invariants.model_fields.keys()


def test_a_sound_run_passes_a_gate_after_every_stage(first_run):
    assert list(first_run.gates) == list(STAGES)
    assert all(gate.passed and not gate.skipped for gate in first_run.gates.values())


@pytest.mark.parametrize("check", SPOILERS)
def test_a_check_fails_and_says_why(home, first_run, check):
    stage = spoil(home, first_run, check)
    with pytest.raises(HeldBackError, match=rf"held back by the {stage} gate(.|\n)*expected at \w+ .*, saw "):
        steps.check_gate(home, "books", first_run.run_id, stage)
    record = read_run(home.store, "books", first_run.run_id)
    assert record.status == "held"
    assert check in [result.name for result in record.gates[stage].checks if not result.passed]


def test_no_stage_runs_behind_a_failed_gate(home, first_run):
    with pytest.raises(HeldBackError):
        steps.check_gate(home, "books", first_run.run_id, spoil(home, first_run, "min_triples"))
    with pytest.raises(HeldBackError, match="extract gate"):
        steps.run_stage(home, "books", first_run.run_id, "publish")


@pytest.mark.parametrize("limit", [0.3, None])
def test_a_retried_gate_uses_the_limit_now_in_the_site_file(home, first_run, limit):
    stage = spoil(home, first_run, "min_pages_ratio")
    add_site(home, make_site("books", {"source": "pages", "gates": {"min_pages_ratio": limit}}))
    assert steps.check_gate(home, "books", first_run.run_id, stage).passed


def test_a_sites_own_limit_holds_however_small_the_numbers(home, folder, first_run):
    (folder / "0.html").write_text(library.page(0, {"Price": "$1.00"}))
    with pytest.raises(HeldBackError, match="1 of 40 facts"):
        library.run(home, folder, gates={"max_retired_share": 0})


@pytest.mark.parametrize("pages", [1, 2, 3])
def test_a_sound_small_site_is_not_held_back(home, tmp_path, pages):
    record = library.run(home, library.write_pages(tmp_path / "few", range(pages)))
    assert library.current_facts(home) == library.expected_facts(range(pages))
    assert ("learns from repetition" in "".join(record.stages["render"].notices)) == (pages < 3)


def test_a_first_run_on_garbage_publishes_nothing(home, folder):
    for n, page in enumerate(sorted(folder.iterdir())):
        page.write_text(f"<p>{'lorem ipsum dolor ' * (n + 3)}</p>")
    with pytest.raises(HeldBackError):
        library.run(home, folder)
    assert not home.kb_path.exists()


def test_seeds_that_do_not_overlap_stop_the_papers_method_at_align(home, folder, tmp_path):
    (tmp_path / "seeds.csv").write_text("subject,predicate,object\nOther Book,author,Nobody Known\n")
    with pytest.raises(HeldBackError, match="align gate"):
        library.run(home, folder, method="paper", seeds=str(tmp_path / "seeds.csv"))


def test_a_held_run_is_accepted_with_the_pages_that_it_saw(home, folder, first_run):
    before = library.rows(home)
    for n in range(3, 8):
        (folder / f"{n}.html").unlink()
    with pytest.raises(HeldBackError, match="3 now, 8 then"):
        library.run(home, folder)
    assert library.rows(home) == before
    (folder / "0.html").write_text("<p>Changed after the operator looked</p>")
    record = library.run(home, folder, options={"accept_held": True})
    assert record.gates["crawl"].accepted
    assert library.current_facts(home) == library.expected_facts(range(3))
    with pytest.raises(InputError, match="no held run"):
        library.run(home, folder, options={"accept_held": True})
    assert [run.status for run in list_runs(home.store, "books")] == ["failed", "published", "held", "published"]


def test_accepting_waives_only_the_checks_that_were_shown(home, folder, first_run):
    before = library.rows(home)
    for n in range(4):
        (folder / f"{n}.html").write_text(library.page(n, {"Price": "{{ product.price }}"}))
        (folder / f"{n + 4}.html").unlink()
    with pytest.raises(HeldBackError, match="crawl gate"):
        library.run(home, folder)
    with pytest.raises(HeldBackError, match=r'(?s)extract gate.*only the checks that were shown.*"Price"'):
        library.run(home, folder, options={"accept_held": True})
    assert library.rows(home) == before
    record = library.run(home, folder, options={"accept_held": True})
    assert [stage for stage, gate in record.gates.items() if gate.accepted] == ["crawl", "extract"]


def test_reextracting_leaves_a_hold_until_its_cause_is_fixed(home, folder, first_run):
    for n in range(8):
        (folder / f"{n}.html").write_text(library.page(n, {"Price": f"${1250 + 100 * n}"}))
    for options in ({}, {"reextract": True}):
        with pytest.raises(HeldBackError, match="left their range"):
            library.run(home, folder, options=options)
    record = library.run(home, folder, options={"reextract": True}, predicates={"drop": ["Price"]})
    assert (record.status, len(library.current_facts(home))) == ("published", 32)


def test_a_broken_invariant_cannot_be_accepted(home, first_run):
    with pytest.raises(HeldBackError, match="repeat an id") as held:
        steps.check_gate(home, "books", first_run.run_id, spoil(home, first_run, "max_duplicate_triples"))
    assert "accept" not in str(held.value)
    assert waivers(read_run(home.store, "books", first_run.run_id)) == []


def test_pages_of_nothing_but_labelled_lines_are_not_runaway(home, tmp_path):
    labels = [f"{side} {size}" for side in ("Seat", "Leg", "Back", "Arm") for size in ("width", "depth", "height")]
    (tmp_path / "lines").mkdir()
    for n in range(4):
        lines = "".join(f"<p>{label}: {7 * n + m} cm</p>" for m, label in enumerate(labels))
        (tmp_path / "lines" / f"{n}.html").write_text(f"<h1>Chair {n}</h1>{lines}")
    library.run(home, tmp_path / "lines")
    assert len(library.current_facts(home)) == 48
