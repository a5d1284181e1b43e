import shutil

from openceres.report.sites import site_statuses
from openceres.site.home import Home
from tests.support.airflow import write_site_file


def test_sites_come_worst_first(home, tmp_path):
    home = Home(shutil.copytree(home.root, tmp_path / "home"))
    write_site_file(home, "added", "pages")
    write_site_file(home, "secret", "pages")
    write_site_file(home, "typo", "pages", shedule="nightly")
    sites = site_statuses(home, lambda name: name != "secret")
    assert [(site.name, site.status, site.needs_attention) for site in sites] == [
        ("typo", "broken", True),
        ("held", "held", True),
        ("added", "new", False),
        ("books", "published", False),
    ]
    assert [version.facts for version in sites[-1].versions] == [66, 60, 60]
    assert "Price" in sites[1].problem


def test_a_fresh_home_has_no_sites(tmp_path):
    assert site_statuses(Home(tmp_path / "absent"), lambda _: True) == []
