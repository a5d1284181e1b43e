import shutil
from datetime import timedelta

import pytest

from openceres.report.sites import DagRun, DagState, site_statuses
from openceres.site.home import Home
from openceres.store.base import utc_now
from tests.support.airflow import write_site_file

pytestmark = pytest.mark.slow


def test_sites_come_worst_first(home, tmp_path):
    home = Home(shutil.copytree(home.root, tmp_path / "home"))
    for name in ("added", "secret", "held", "books"):
        write_site_file(home, name, "pages")
    write_site_file(home, "never", "pages", schedule="0 0 31 2 *")
    write_site_file(home, "typo", "pages", shedule="nightly")
    sites = site_statuses(home, lambda name: name != "secret")
    assert [(site.name, site.status, site.needs_attention) for site in sites] == [
        ("never", "broken", True),
        ("typo", "broken", True),
        ("held", "held", True),
        ("added", "new", False),
        ("books", "published", False),
    ]
    assert [version.facts for version in sites[-1].versions] == [66, 60, 60]
    assert "Price" in sites[2].problem


_HOUR = timedelta(hours=1)


@pytest.mark.parametrize(
    ("dag", "status"),
    [
        (lambda now: DagState(next_run=now + _HOUR), "published"),
        (lambda now: DagState(next_run=now - _HOUR), "overdue"),
        (lambda now: DagState(paused=True, next_run=now - _HOUR), "paused"),
        (lambda now: DagState(draining=True, next_run=now - _HOUR), "draining"),
        (lambda now: DagState(last_run=DagRun("new", "queued", now)), "queued"),
        (lambda now: DagState(paused=True, last_run=DagRun("new", "running", now)), "paused"),
        (lambda now: DagState(last_run=DagRun("new", "failed", now)), "failed"),
        (lambda now: DagState(last_run=DagRun("before the last run by hand", "failed", now - 9 * _HOUR)), "published"),
    ],
)
def test_airflows_state_counts(home, tmp_path, monkeypatch, dag, status):
    now = utc_now() + 2 * _HOUR
    monkeypatch.setattr("openceres.report.sites.utc_now", lambda: now)
    (tmp_path / "store").symlink_to(home.root / "store")
    write_site_file(Home(tmp_path), "books", "pages")
    held, books = sorted(site_statuses(Home(tmp_path), bool, {"books": dag(now)}), key=lambda site: site.name)[::-1]
    assert (books.status, held.status) == (status, "orphaned")


def test_a_fresh_home_has_no_sites(tmp_path):
    assert site_statuses(Home(tmp_path / "absent"), lambda _: True) == []
