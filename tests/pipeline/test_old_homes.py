import tarfile

import pytest

import openceres
from openceres.kb.rollback import roll_back
from openceres.report.inspection import stored_page
from openceres.store.base import STORE_FORMAT
from openceres.store.runs import list_runs
from tests.pipeline.make_home import HOMES
from tests.support import library


@pytest.mark.parametrize("number", range(1, STORE_FORMAT + 1))
def test_a_home_of_every_format_can_be_read_refreshed_and_rolled_back(home, number):
    with tarfile.open(HOMES / f"format-{number}.tar.xz") as archive:
        archive.extractall(home.root, filter="data")
    [retired] = library.rows(home, "FROM triples WHERE retired_at IS NOT NULL")
    assert stored_page(home, "books", retired["snapshot"]).root.xpath(retired["xpath"])[0].text == "$12.50"
    assert [run.status for run in list_runs(home.store, "books")] == ["published", "published"]

    (home.root / "pages/1.html").write_text(library.page(1, {"Price": "$1.00"}))
    result = openceres.run(site="books", home=home.root)
    assert (result.facts, result.added, result.retired) == (30, 1, 1)

    roll_back(home, "books", 1)
    assert library.current_facts(home) == library.expected_facts(range(6))
