import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import openceres
from openceres.cli.evaluate import app
from openceres.cli.evaluate_options import SystemChoice
from openceres.errors import InputError
from openceres.evaluation.systems.detail import SYSTEMS
from openceres.pipeline.gates.loading import load_validator
from tests.support.films import write_labelled_site

pytestmark = pytest.mark.slow

WITH_COLONS = ("Directed by:", "Camera:", "Studio", "Running time")


@pytest.fixture
def folder(tmp_path):
    write_labelled_site(tmp_path / "sites/film-a", range(8), WITH_COLONS, seeded=range(6))
    return tmp_path / "sites"


def evaluate(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def each(option, *values):
    return [word for value in values for word in (option, value)]


def test_one_table_of_systems_whose_scores_are_known(folder, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib", reason="the extra `plots` is not installed")
    monkeypatch.setenv("OPENCERES_STORE", str(tmp_path / "store"))
    systems = each("--system", "paper", "colon", "ceres", "full")
    table = evaluate("systems", folder, *systems, "--plot", tmp_path / "yield.svg")
    colon, ceres, paper, full = (" ".join(line.split()) for line in table.splitlines()[2:6])
    assert colon.startswith("Colon baseline 1 1.00 (1.00) 0.50 (0.50) 0.67 (0.67)")
    assert ceres.startswith("Ceres (closed) 1 1.00 (1.00) 0.25 (0.25) 0.40 (0.40)")
    assert paper == "OpenCeres paper 1" + " 1.00 (1.00)" * 6 + " 1.00 3.0 : 1"
    assert full.startswith("OpenCeres full 1")
    assert "training score" in table
    assert "new predicates" in (tmp_path / "yield.svg").read_text()
    assert not (tmp_path / "store").exists()


def test_a_held_run_scores_zero_and_a_system_without_its_input_has_no_row(folder):
    (folder / "film-a/seeds.csv").write_text("subject,predicate,object\nNo such film,director,Nobody\n")
    write_labelled_site(folder / "book-b", range(3))
    rows = json.loads(evaluate("systems", folder, *each("--system", "ceres", "weir"), "--by", "site", "--json"))
    assert [(r["system"], r["group"], r["scores"]["triples"]["f1"]) for r in rows["detail"]] == [("ceres", "film-a", 0)]


def test_the_gold_systems_need_no_seeds(tmp_path):
    write_labelled_site(tmp_path, range(8))
    gold, goldprop = json.loads(evaluate("systems", tmp_path, *each("--system", "gold", "goldprop"), "--json"))[
        "detail"
    ]
    assert (gold["system"], goldprop["system"]) == ("gold", "goldprop")
    assert goldprop["scores"]["triples"] == {"precision": 1, "recall": 1, "f1": 1}


def test_the_parameter_studies(folder, tmp_path):
    pytest.importorskip("matplotlib", reason="the extra `plots` is not installed")
    few, many = json.loads(evaluate("candidates", folder, "--k", 5, "--k", 1, "--json"))
    assert (few["k"], many["k"], many["recall"]) == (1, 5, 1)
    assert few["pairs_per_page"] < many["pairs_per_page"]
    table = evaluate("goldprop", folder, "--plot", tmp_path / "goldprop.png")
    assert [line.split() for line in table.splitlines()[2:]] == [[str(p), "1.00", "1.00"] for p in range(10, 101, 10)]
    assert (tmp_path / "goldprop.png").read_bytes().startswith(b"\x89PNG")


def test_from_a_published_site_to_its_precision(folder, tmp_path):
    load_validator()
    openceres.run(folder / "film-a/pages", site="films", kind="detail", method="colon", home=tmp_path / "home")
    sheet = tmp_path / "sample.csv"
    evaluate("sample", "--site", "films", "--home", tmp_path / "home", "--out", sheet)
    header, *rows = sheet.read_text().splitlines()
    sheet.write_text("\n".join([header, *(("no" if n < 4 else "yes") + row for n, row in enumerate(rows))]))
    assert evaluate("precision", sheet).splitlines()[2].split()[:8] == "0.9 to 1.0 16 16 0.75 ± 0.00".split()  # noqa: SIM905
    assert json.loads(evaluate("precision", sheet, "--json"))[0]["at_or_above"] == {"precision": 0.75, "margin": 0}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--only", "nope"], "The sites: film-a"),
        (["--plot", "x.bmp"], "matplotlib|End it in"),
        (["--seeds", "missing.csv"], "does not exist"),
        (["--markuplm", "model"], "system `lists`"),
        (["--system", "weir"], "nothing to compare"),
        (["--seed-site", "film-x"], "no groundtruth"),
    ],
)
def test_bad_arguments_fail_before_any_run(folder, arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate("systems", folder, *arguments)


def test_every_system_can_be_chosen():
    assert [*SYSTEMS, "lists"] == list(SystemChoice)


def test_the_command_imports_nothing_heavy():
    code = "import sys, openceres.cli.evaluate; print({'numpy', 'lxml', 'pyarrow', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
