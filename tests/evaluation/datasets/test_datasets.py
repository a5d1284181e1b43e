import json

import pytest

from openceres.errors import InputError
from openceres.evaluation.datasets.detail import find_sites
from openceres.evaluation.datasets.swde_seeds import with_seed_files, write_swde_seeds
from tests.support.films import write_labelled_site


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def test_swde_pages_meet_expanded_swde_labels_by_name(tmp_path):
    for site in ("movie-reels(2000)", "movie-unlabelled(9)"):
        write(tmp_path / "swde/webpages/movie" / site / "0000.htm", "<h1>Tape</h1>")
    labels = {"topic_entity_name": ["Tape"], "Crew | Director": ["Ann"]}
    write(tmp_path / "labels/movie/movie-reels(2000).json", json.dumps({"0000.htm": labels, "0001.htm": labels}))
    [site] = find_sites(tmp_path / "swde", tmp_path / "labels")
    assert (site.name, site.domain, list(site.gold.pages)) == ("movie-reels", "movie", ["0000.htm"])
    assert site.gold.pages["0000.htm"].holds("Crew", "Ann")


def test_the_benchmarks_layout_is_found_from_any_level(tmp_path):
    folder = write_labelled_site(tmp_path / "detail/film-a", range(2), seeded=[0])
    write(folder / "about.json", '{"ignore": ["reviews?"]}')
    write(folder / "pages/style.css", "p {}")
    for start in (tmp_path, folder.parent, folder):
        [site] = find_sites(start)
        assert (site.name, site.seeds, site.page_names) == ("film-a", folder / "seeds.csv", ["0000.htm", "0001.htm"])
        assert site.gold.ignores("Reviews:")


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("gold.json", "{", "not valid JSON"),
        ("gold.json", "[]", "one JSON object"),
        ("gold.json", '{"0000.htm": {"Cast": "Ann"}}', "must look like"),
        ("gold.json", '{"other.htm": {}}', "labels no page"),
        ("about.json", '{"ignore": "x"}', "must be a list"),
        ("about.json", '{"ignore": ["("]}', "is not valid"),
    ],
)
def test_a_broken_file_is_explained(tmp_path, file, text, message):
    write(write_labelled_site(tmp_path, [0]) / file, text)
    with pytest.raises(InputError, match=message):
        _ = find_sites(tmp_path)[0].gold


def test_a_folder_without_sites_is_explained(tmp_path):
    with pytest.raises(InputError, match="No labelled site"):
        find_sites(tmp_path)


def test_a_sites_own_seed_file_goes_before_its_domains(tmp_path):
    for name in ("film-a", "film-b", "book-c"):
        write_labelled_site(tmp_path / name, [0])
    for name in ("film.csv", "film-b.csv"):
        write(tmp_path / "seeds" / name, "")
    sites = with_seed_files(find_sites(tmp_path), tmp_path / "seeds")
    assert [site.seeds and site.seeds.name for site in sites] == [None, "film.csv", "film-b.csv"]


def test_swde_groundtruth_becomes_seeds(tmp_path):
    folder, head = tmp_path / "groundtruth/movie", "\ufeffmovie\treels\tx\n2\t2\t2\t2\n"
    write(folder / "movie-reels-title.txt", head + "0000\t1\tTom &amp; Jo\n0001\t1\tTape\n")
    write(folder / "movie-reels-genre.txt", head + "0000\t2\tDrama\tCrime\n0001\t0\t<NULL>\n")
    write_swde_seeds(tmp_path, "movie-reels", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[1:] == ["Tom & Jo,genre,Drama", "Tom & Jo,genre,Crime"]
    with pytest.raises(InputError, match="no groundtruth"):
        write_swde_seeds(tmp_path, "movie-other", tmp_path / "out.csv")
