"""A MarkupLM of the real architecture, small enough to train in seconds, goes through the real loading code."""

import json

import pytest
from typer.testing import CliRunner

from openceres.cli.main import app
from openceres.errors import InputError
from openceres.extract.roundups.annotations import to_csv
from openceres.extract.roundups.extractor import ListExtractor
from openceres.extract.roundups.items import LabelledPage
from openceres.extract.roundups.markuplm.recipe import Recipe
from openceres.hints.lists import ListSettings
from tests.extract.roundups.layouts import KETTLES, LAMPEN, REPUT, html_of, page_of, products_in

torch = pytest.importorskip("torch", reason="the markuplm extra is not installed")
transformers = pytest.importorskip("transformers", reason="the markuplm extra is not installed")

from tokenizers.pre_tokenizers import ByteLevel  # noqa: E402

from openceres.extract.roundups.markuplm.tagger import Tagger  # noqa: E402
from openceres.extract.roundups.markuplm.training import split_development  # noqa: E402
from openceres.extract.roundups.markuplm.windows import window_spans  # noqa: E402

pytestmark = pytest.mark.torch

# The name is also the link, so one node has two labels.
LAYOUT = '<h3><a href="{link}">{name}</a></h3>{div}'
ARTICLES = {"kettles.html": KETTLES, "lampen.html": LAMPEN, "reput.html": REPUT}


def labelled(name, site="notes"):
    page = page_of(html_of(ARTICLES[name], LAYOUT), name)
    return LabelledPage(site, page, ListExtractor(screen=False).items(page))


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkpoint")
    tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    tags = ["html", "body", "h1", "h2", "h3", "p", "div", "a"]
    tokenizer = transformers.MarkupLMTokenizer(
        tags_dict={tag: n for n, tag in enumerate(tags)},
        vocab={token: n for n, token in enumerate(tokens)},
        merges=[],
        max_depth=4,
    )
    tokenizer.save_pretrained(folder)
    config = transformers.MarkupLMConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=66,
        pad_token_id=1,
        max_depth=4,
        xpath_unit_hidden_size=8,
    )
    torch.manual_seed(0)
    torch.set_num_threads(1)
    transformers.MarkupLMModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def trained(checkpoint, tmp_path_factory):
    """The folder with pages, labels and model, and what training printed."""
    folder = tmp_path_factory.mktemp("trained")
    (folder / "pages").mkdir()
    for name, article in ARTICLES.items():
        (folder / "pages" / name).write_text(html_of(article, LAYOUT), encoding="utf-8")
    (folder / "labels.csv").write_text(to_csv(map(labelled, ARTICLES)), encoding="utf-8")
    options = f"--pages {folder}/pages --out {folder}/model --checkpoint {checkpoint} --epochs 40 --batch-size 10"
    command = f"lists train-markuplm {folder}/labels.csv {options} --learning-rate 0.01"
    return folder, CliRunner().invoke(app, command, catch_exceptions=False).stdout


def test_the_defaults_are_the_papers():
    assert Recipe() == Recipe("microsoft/markuplm-base", epochs=10, batch_size=256, learning_rate=2e-5)


def test_windows_overlap_and_split_no_node():
    assert list(window_spans([2] * 9, room=8)) == [range(4), range(3, 7), range(6, 9)]
    assert list(window_spans([], room=8)) == []


def test_a_long_page_takes_several_windows_and_every_node_is_scored(checkpoint):
    tagger, page = Tagger(str(checkpoint)), labelled("kettles.html").page
    assert len(tagger.windows(page)) > 3
    assert all(len(row) == len(page.fields) and all(0 < p < 1 for p in row) for row in tagger.scores(page).values())


@pytest.mark.parametrize("name", ARTICLES)
def test_it_fits_its_pages_and_a_site_can_select_it(trained, name):
    extractor = ListExtractor(ListSettings(markuplm=trained[0] / "model"), screen=False)
    assert products_in(extractor.extract(labelled(name).page)) == ARTICLES[name].products
    assert extractor.model_id.startswith("markuplm-")


def test_the_first_epoch_with_the_best_development_f1_is_kept(trained):
    folder, printed = trained
    scores = [float(line.split()[-1]) for line in printed.splitlines() if line.startswith("Epoch")]
    assert scores[0] < max(scores)
    assert json.loads((folder / "model/openceres.json").read_text())["epoch"] == scores.index(max(scores)) + 1 < 40


def test_it_is_scored_beside_the_other_systems(trained):
    folder, _ = trained
    command = f"evaluate lists {folder}/labels.csv --pages {folder}/pages --markuplm {folder}/model --json"
    results = json.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)
    assert [result["system"] for result in results] == ["Random", "Linear, shipped", "MarkupLM"]
    assert results[2]["nodes"]["attributes"]["f1"] == 1


def test_development_pages_come_from_sites_that_training_does_not_see():
    pages = [labelled("kettles.html", "a"), labelled("lampen.html", "a"), labelled("reput.html", "b")]
    assert split_development(pages) == (pages[2:], pages[:2])


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="train-markuplm"):
        ListExtractor(ListSettings(markuplm=tmp_path))
    with pytest.raises(InputError, match="Cannot load the MarkupLM checkpoint"):
        Tagger(str(tmp_path))
