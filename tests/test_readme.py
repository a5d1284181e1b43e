"""The README's first screen, on pages like the one that it shows."""

import re
import shlex
from pathlib import Path

import openpyxl
import pytest

pytestmark = pytest.mark.slow

TEXT = (Path(__file__).parent.parent / "README.md").read_text()
STOOLS = [("Birch", "54", "50", "65", "Birch"), ("Cedar", "61", "25", "80", "Pine"), ("Elm", "38", "75", "45", "Ash")]


def block(language):
    return re.search(rf"```{language}\n(.*?)```", TEXT, re.DOTALL)[1]


@pytest.fixture(autouse=True)
def _saved_pages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "saved-pages").mkdir()
    for own in [shown := ("Alder", "49", "99", "72", "Oak"), *STOOLS]:
        page = block("html")
        for old, new in zip(shown, own, strict=True):
            page = page.replace(old, new)
        (folder / f"{own[0].lower()}.html").write_text(page)


def test_the_commands_give_the_table_shown(cli):
    for line in block("sh").splitlines()[1:]:
        assert cli(*shlex.split(line, comments=True)[1:])[0] == 0
    names, *rows = openpyxl.load_workbook("shop.xlsx").active.values
    header, _, *shown = (line.strip("| ").split(" | ") for line in re.findall(r"^\|.*", TEXT, re.MULTILINE)[:4])
    assert [[str(row[names.index(name)]) for name in header] for row in rows[:2]] == shown


def test_the_python_gives_a_row_for_each_page(capsys):
    exec(block("python"), {})
    assert re.search(r"Alder stool +72 cm +Oak +\$49\.99", capsys.readouterr().out)
