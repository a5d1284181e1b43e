import subprocess
import sys

import pytest

from openceres.errors import InputError
from openceres.site.file import add_site, load_site, load_sites, make_site, name_for
from openceres.site.home import Home
from openceres.store.runs import run_folder


def write(home, text, name="shop.yaml"):
    home.sites_dir.mkdir(parents=True, exist_ok=True)
    (home.sites_dir / name).write_text(text)


def test_a_file_holds_only_what_was_given_and_reads_back(home):
    site = make_site("shop", {"source": "https://shop.test/", "kind": "list"})
    assert add_site(home, site).read_text() == "source: https://shop.test/\nkind: list\n"
    assert load_site(home, "shop") == site
    with pytest.raises(InputError, match="exists"):
        add_site(home, site)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kind: list", "source: this key is required"),
        ("source: a\ntreshold: 0.9", r"treshold: unknown key. Did you mean threshold\?"),
        ("source: a\ngates: {min_page: 3}", r"gates.min_page: unknown key. Did you mean min_pages\?"),
        ("source: a\ngates: {max_failed_share: 20}", "gates.max_failed_share: .* less than or equal to 1"),
        ("source: a\ngates: {max_duplicate_triples: 5}", "gates.max_duplicate_triples: unknown key"),
        ("source: a\ncrawl: {include: ['(']}", "crawl.include.0: .* not a regular expression"),
        ("source: a\nmethod: paper", "learns from seeds"),
        ("source: a\nschedule: often", "schedule: use nightly"),
        ("source: a\npredicates: {rename: {Price: ' '}}", "predicates.rename: 'Price' needs a name"),
        ("source: a\nname: other", "name: the file's name"),
        ("source: a\nsource: b", "line 2: .* source is given twice"),
        ("source: a\ngates:\n\tmin_pages: 3", "line 3: .* not tabs"),
        ("source: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("- a", "expected keys and values"),
        ("", "expected keys and values"),
    ],
)
def test_an_error_names_the_file_and_the_key(home, text, message):
    write(home, text)
    with pytest.raises(InputError, match=f"shop.yaml.*{message}"):
        load_site(home, "shop")


def test_an_error_does_not_repeat_a_misplaced_secret(home):
    write(home, "source: a\ncrawl: {cookies: session=hunter2}")
    with pytest.raises(InputError, match=r"crawl\.cookies") as caught:
        load_site(home, "shop")
    assert "hunter2" not in str(caught.value)


def test_empty_keys_take_their_default_and_choices_any_case(home):
    write(home, "source: a\nkind: Detail\ngates:\nschedule:")
    site = load_site(home, "shop")
    assert (site.kind, site.gates.min_pages, site.schedule) == ("detail", 1, None)


def test_a_broken_file_does_not_hide_the_others(home):
    for name, text in {"good.yaml": "source: a", "bad.yaml": "{", "short.yml": "source: a"}.items():
        write(home, text, name)
    sites, broken = load_sites(home)
    assert [site.name for site in sites] == ["good"]
    assert [path.name for path in broken] == ["bad.yaml", "short.yml"]


@pytest.mark.parametrize("name", ["../x", "a/b", "a\\b", "..", ".hidden", "a..b", "", "a b", "-x", "x\n", "x" * 101])
def test_a_name_cannot_leave_its_folder(home, name):
    for use in (home.site_path, lambda name: run_folder(name, "run"), lambda name: make_site(name, {"source": "a"})):
        with pytest.raises(InputError, match="cannot name a site"):
            use(name)


def test_run_ids_stay_apart_and_in_their_folder():
    folders = {run_folder("a", run_id) for run_id in ("x:1", "x+1", "x-1", "../../b", "")}
    assert len(folders) == 5
    assert {folder.rpartition("/")[0] for folder in folders} == {"sites/a/runs"}


def test_a_made_up_name_never_lands_on_another_sources_site(home):
    add_site(home, make_site("pages", {"source": "/a/pages"}))
    sources = ["/a/pages", "/b/pages", "https://www.Shop.test/x", "/c/本.tar.gz"]
    assert [name_for(home, source) for source in sources] == ["pages", "pages-2", "shop-test", "site"]


def test_the_home_is_the_option_then_the_variable_then_the_default(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert Home.locate().root == tmp_path / ".openceres"
    monkeypatch.setenv("OPENCERES_HOME", "variable")
    assert [Home.locate().root.name, Home.locate("option").root.name] == ["variable", "option"]


@pytest.mark.parametrize("module", ["openceres.pipeline.steps", "openceres.cli.main"])
def test_what_dag_parsing_and_help_import_is_light(module):
    heavy = "{'duckdb', 'numpy', 'lxml', 'pyarrow', 'great_expectations', 'minio', 'selenium', 'airflow'}"
    code = f"import sys, {module}; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
