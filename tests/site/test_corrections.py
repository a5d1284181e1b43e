import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from openceres.errors import InputError
from openceres.pipeline import steps
from openceres.pipeline.predicate_rules import Place, Rules
from openceres.pipeline.proposals import with_drop
from openceres.site.corrections import corrected, forget_if_overtaken, save_corrections, sections_of
from openceres.site.editing import is_in_git
from openceres.site.file import load_site, make_site
from openceres.site.home import Home
from openceres.store import lease

WRITTEN = """\
# Ask Ines before changing this.
source: "https://pots.test/"
predicates:
  drop:
    - Share   # a button
  rename: {Ht: Height}
schedule: manual  # for now
"""
SECTIONS = {
    "fields": {"no": {"examples": {"1": "3.80", "a: b.html": ["yes", "1:30"]}}},
    "predicates": {"drop": ["Share", {"value": "No .* yet"}], "rename": {"Ht": "Height"}},
}


def home_with(root, text=WRITTEN):
    (root / "sites").mkdir(parents=True)
    (root / "sites" / "pots.yaml").write_bytes(text.encode())
    return Home(root)


def in_force(home):
    forget_if_overtaken(home, "pots")
    return sections_of(corrected(home, load_site(home, "pots")))


@pytest.mark.parametrize("text", [WRITTEN, "\ufeff" + WRITTEN.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_saving_keeps_every_line_that_the_person_wrote(tmp_path, text):
    home = home_with(tmp_path, text)
    assert save_corrections(home, "pots", lambda _: SECTIONS, "ada") == (True, None)
    assert set(WRITTEN.splitlines()) <= set(home.site_path("pots").read_text().splitlines())
    assert sections_of(load_site(home, "pots")) == SECTIONS


def test_a_correction_reaches_a_host_with_its_own_files_until_a_file_is_edited(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCERES_STORE", str(tmp_path / "store"))
    server, worker = home_with(tmp_path / "server"), home_with(tmp_path / "worker")
    before = in_force(worker)
    save_corrections(server, "pots", lambda _: SECTIONS, "ada")
    assert in_force(worker) == in_force(server) == SECTIONS
    assert sections_of(steps.begin(worker, load_site(worker, "pots"), "run", None).site) == SECTIONS
    server.site_path("pots").write_text(WRITTEN)
    assert in_force(server) == in_force(worker) == before


def test_a_read_only_file_gets_yaml_to_paste_and_the_correction_holds_meanwhile(tmp_path):
    home = home_with(tmp_path)
    home.site_path("pots").chmod(0o444)
    saved = save_corrections(home, "pots", lambda _: SECTIONS, "ada")
    assert (saved.is_written, home.site_path("pots").read_text(), in_force(home)) == (False, WRITTEN, SECTIONS)
    home.site_path("pots").chmod(0o644)
    home.site_path("pots").write_text(f"source: pages\n{saved.to_paste}")
    assert in_force(home) == SECTIONS
    home.site_path("pots").write_text(WRITTEN)
    assert "fields" not in in_force(home)


def test_an_edit_of_a_file_that_lacks_a_stored_correction_does_not_lose_it(tmp_path):
    home = home_with(tmp_path)
    save_corrections(home, "pots", lambda _: SECTIONS, "ada", may_write=False)
    home.site_path("pots").write_text(WRITTEN.replace("Share", "Print").replace("Height", "Tallness"))
    rules = {"drop": ["Print", {"value": "No .* yet"}], "rename": {"Ht": "Tallness"}}
    assert in_force(home) == in_force(home) == SECTIONS | {"predicates": rules}


def test_deleting_a_files_last_rule_leaves_the_stored_ones(tmp_path):
    home = home_with(tmp_path, "source: pages\npredicates: {drop: [Share]}")
    stored = {"predicates": {"drop": ["Share"], "rename": {"label": "Brand"}}}
    save_corrections(home, "pots", lambda _: stored, "ada", may_write=False)
    home.site_path("pots").write_text("source: pages")
    assert in_force(home) == {"predicates": {"rename": {"label": "Brand"}}}


def test_only_a_tracked_file_is_kept_in_git(tmp_path):
    path = home_with(tmp_path).site_path("pots")
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    assert not is_in_git(path)
    subprocess.run(["git", "-C", tmp_path, "add", path], check=True)
    assert is_in_git(path) and is_in_git(path.parent)


def test_a_drop_rule_needs_all_its_parts_to_match():
    drop = [{"label": "Priority", "section": "change history"}, {"value": "No .* yet"}]
    rules = Rules(make_site("pots", {"source": "x", "predicates": {"drop": drop}}).predicates)
    assert rules.drops("Priority:", "high", Place(["Ticket", "Change History"]))
    assert rules.drops("Tags", "No tags yet", Place())
    assert not rules.drops("Priority", "high", Place(["Ticket"]))
    assert not rules.drops("Note", "No news yet, sorry", Place())


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"fields": {"A": {}}}, "fields.A: give one of examples, rows, label, css and xpath"),
        ({"fields": {"A": {"example": {"1": "x"}}}}, "Did you mean examples"),
        ({"subject": {"css": "h1["}}, "subject: not a valid CSS selector"),
        ({"subject": {"xpath": "//h1[nothing()"}}, "subject: not a valid XPath"),
        ({"predicates": {"drop": [{"value": "(a"}]}}, "value is no regular expression"),
        ({"predicates": {"drop": [{"lable": "A"}]}}, "Did you mean label"),
    ],
)
def test_a_mistake_is_named(settings, words):
    with pytest.raises(InputError, match=words):
        make_site("pots", {"source": "x", **settings})


@pytest.mark.parametrize("hosts", [1, 3])
def test_corrections_made_at_once_are_all_kept(tmp_path, monkeypatch, hosts):
    monkeypatch.setenv("OPENCERES_STORE", str(tmp_path / "store"))
    homes = [home_with(tmp_path / str(n)) for n in range(hosts)]

    def drop(n):
        save_corrections(homes[n % hosts], "pots", lambda now: with_drop(now, f"L{n}"), "ada", may_write=hosts == 1)

    with ThreadPoolExecutor(9) as threads:
        list(threads.map(drop, range(9)))
    assert set(in_force(homes[0])["predicates"]["drop"]) == {"Share", *(f"L{n}" for n in range(9))}


def test_a_correction_that_was_killed_does_not_block_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "_ABANDONED_SECONDS", 0.1)
    home = home_with(tmp_path)
    home.store.write("sites/pots/corrections.json.lease", b"of a killed process")
    assert save_corrections(home, "pots", lambda _: SECTIONS, "ada").is_written


@pytest.mark.parametrize(
    ("rules", "published"),
    [
        ({"drop": ["FG%"]}, {"FG": "FG", "FG %": None}),
        ({"rename": {"fg": "Goals"}}, {"FG": "Goals", "FG%": "FG%"}),
        ({"drop": ["category"]}, {"category": None, "Category": "Category"}),
        ({"drop": ["category:"]}, {"Category": None}),
        ({"drop": ["Price"], "rename": {"Cost": "Price"}}, {"Price": None, "Cost": "Price"}),
        ({"drop": ["Price"], "rename": {"Cost": "Price"}}, {"Cost": None}),
    ],
)
def test_a_rule_reaches_only_the_label_that_it_means(rules, published):
    read = Rules(make_site("pots", {"source": "x", "predicates": rules}).predicates, published)
    assert {label: read.predicate(label) for label in published} == published
