import json

import pytest
from typer.testing import CliRunner

from demo.catalogue import roundups
from demo.sites import counterspace, write_site
from openceres.cli.main import app
from openceres.errors import InputError


def openceres(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def annotated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    openceres("lists", "annotate", write_site(counterspace(), tmp_path / "pages"), "--out", "labels.csv")
    return tmp_path / "labels.csv"


def test_corrected_annotations_change_what_a_site_publishes(annotated, tmp_path):
    rows = annotated.read_text(encoding="utf-8").splitlines()
    unwanted = [product.drawback for roundup in roundups() for product in roundup.products]
    kept = [row for row in rows if not any(text in row for text in unwanted)]
    annotated.write_text("\n".join(kept), encoding="utf-8")
    openceres("site", "add", "shop", "pages", "--kind", "list", "--home", "home")
    openceres("lists", "train", annotated, "--site", "shop", "--home", "home", "--out", "home/lists.json")
    with (tmp_path / "home/sites/shop.yaml").open("a") as site_file:
        site_file.write("\nlists:\n  model: lists.json\n")
    openceres("run", "--site", "shop", "--home", "home", "--out", "facts.jsonl")
    facts = [json.loads(line) for line in (tmp_path / "facts.jsonl").read_text(encoding="utf-8").splitlines()]
    products = [product for roundup in roundups() for product in roundup.products]
    assert {(fact["subject"], fact["object"]) for fact in facts if fact["predicate"] == "review_text"} == {
        (product.name, product.verdict) for product in products
    }
    assert sum(fact["predicate"] == "purchase_link" for fact in facts) == len(products)


def test_evaluate_prints_the_papers_tables(annotated):
    printed = [
        " ".join(line.split()) for line in openceres("evaluate", "lists", annotated, "--pages", "pages").splitlines()
    ]
    assert "System Label P R F1 ARI NMI" in printed
    assert "Linear, shipped begin 1.000 1.000 1.000 1.000 1.000" in printed
    assert any(line.startswith("Random review_text 0.") for line in printed)


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("lists annotate pages --out labels.csv", "labels.csv exists"),
        ("lists train labels.csv --pages pages --out labels.csv", "is not a list model"),
        ("lists train labels.csv --out model.json", "Which pages"),
        ("lists annotate pages --out missing/labels.csv", "does not exist"),
        ("evaluate lists pages", "not a list benchmark"),
    ],
)
def test_a_command_that_cannot_work_leaves_the_files_as_they_were(annotated, tmp_path, command, complaint):
    before = annotated.read_bytes()
    with pytest.raises(InputError, match=complaint):
        openceres(*command.split())
    assert annotated.read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["labels.csv", "pages"]
