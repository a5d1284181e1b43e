"""A run held at its crawl, and replays, as the run view tells them."""

import pytest

from openceres.errors import HeldBackError
from openceres.report.offer import offer_for, published_run
from openceres.report.run import Offsets, open_run, summarize
from openceres.report.standalone import report_html
from openceres.site.home import Home
from tests.support import library

pytestmark = pytest.mark.slow

_MAINTENANCE = "<title>Down for maintenance</title><h1>Down for maintenance</h1><p>Back at noon.<script>x()</script>"


def test_a_run_held_at_its_crawl_shows_the_rejected_page_and_what_it_would_do(tmp_path, _gates_in_this_process):
    home, pages = Home(tmp_path / "home"), library.write_pages(tmp_path / "pages", range(8))
    first = library.run(home, pages, method="colon")
    library.write_pages(pages, [0], changes={"Price": "$99.00"})
    for n in range(2, 8):
        (pages / f"{n}.html").write_text(_MAINTENANCE)
    with pytest.raises(HeldBackError):
        library.run(home, pages, method="colon")
    run = open_run(home, "books")
    summary = summarize(run, 10, Offsets())
    [reason], [rejected] = summary.reasons, summary.rejected
    assert reason.sentence.startswith("6 of 8 pages look like an error")
    assert rejected["pages"] == 6 and "Back at noon" in rejected["html"] and "x()" not in rejected["html"]
    assert [row["object"] for row in (*summary.added.rows, *summary.retired.rows)] == ["$99.00", "$12.50"]
    assert report_html(run).count(reason.sentence) == 1
    assert offer_for(home, run.record).can_accept
    assert published_run(home, run.record).record.run_id == first.run_id


def test_a_replay_reports_the_history_that_it_added_and_revives_nothing(tmp_path, _gates_in_this_process):
    captures = [("2024-03-02T10:00:00Z", f"https://stacks.test/{n}", library.page(n)) for n in range(6)]
    captures += [("2024-03-04T10:00:00Z", "https://stacks.test/0", library.page(0, {"Price": "$20.00"}))]
    captures += [("2024-03-04T10:00:00Z", "https://stacks.test/5", 404)]
    home, archive = Home(tmp_path / "home"), library.write_warc(tmp_path / "stacks.warc.gz", captures)

    def replay(day):
        return library.run(home, archive, method="colon", options={"as_of": day})

    replay(None)
    current = library.current_facts(home)
    assert replay("2024-03-01").status == "skipped"
    assert "Skipped" in report_html(open_run(home, "books"))
    assert replay("2024-03-02").status == "published"
    past = summarize(open_run(home, "books"), 50, Offsets()).past
    assert {(row["subject"], row["predicate"], row["object"]) for row in past.rows} == library.expected_facts(range(6))
    assert library.current_facts(home) == current
