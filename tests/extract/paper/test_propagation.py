from dataclasses import replace

import pytest
from scipy import sparse

from openceres.extract.method import Example, Pair
from openceres.extract.paper.graph import similarity_graph
from openceres.extract.paper.propagation import DAMPING, PageGraph, multi_rank_walk
from tests.support.films import box, sample_of

CREW = "<p><b>Director</b><a>Richard Linklater</a></p><p><b>Cinematographer</b><a>Maryse Alberti</a></p>"


def pairs_of(sampled, *fields):
    texts = [field.text for field in sampled.page.fields]
    return [Pair(n, sampled.page.name, texts[a], texts[b], a, b) for n, (a, b) in enumerate(fields)]


def graph_of(html, boxes, *fields):
    [sampled] = sample_of(html)
    return similarity_graph(sampled.page, dict(enumerate(boxes)), pairs_of(sampled, *fields), [0]).toarray()


def test_the_papers_edge_of_weight_3():
    graph = graph_of(CREW, [box(0, 0), box(20, 0), box(0, 20), box(20, 20)], (0, 1), (2, 3))
    assert graph.tolist() == [[0, 3], [3, 0]]


def test_the_papers_edge_of_weight_2_1():
    html = "<p><b>Sub-Genres</b><a>Psychological Drama</a><a>Reunion Films</a></p>"
    graph = graph_of(html, [box(0, 0), box(20, 0), box(200, 0, width=100)], (0, 1), (0, 2))
    assert graph[0, 1] == pytest.approx(2.1, abs=1e-4)


def test_another_dom_path_and_the_opposite_direction_each_add_nothing():
    html = "<p><b>Rank</b><a>3</a><i>4</i></p>"
    assert graph_of(html, [box(50, 0), box(80, 0), box(0, 0)], (0, 1), (0, 2))[0, 1] == pytest.approx(1)


@pytest.mark.parametrize("second_value", [box(20, 20, size=9), box(400, 20)], ids=["font size", "not aligned"])
def test_pairs_that_look_different_have_no_edge(second_value):
    assert not graph_of(CREW, [box(0, 0), box(20, 0), box(0, 20), second_value], (0, 1), (2, 3)).any()


def test_a_vertex_keeps_ten_edges_also_across_batches():
    rows = 150
    boxes = [box(x, 20 * row) for row in range(rows) for x in (0, 20)]
    graph = graph_of("<p><b>k</b><a>v</a></p>" * rows, boxes, *((2 * row, 2 * row + 1) for row in range(rows)))
    assert graph[64].nonzero()[0].tolist() == [59, 60, 61, 62, 63, 65, 66, 67, 68, 69]


def test_multi_rank_walk_on_a_graph_solved_by_hand():
    # Seed 0 and vertex 1 swap their rank at each step, and vertex 2 keeps its own.
    positive, negative = multi_rank_walk(sparse.csr_array([[0.0, 3, 0], [3, 0, 0], [0, 0, 0]]), [0])
    near, far = 1 / (1 + DAMPING), DAMPING / (1 + DAMPING)
    assert positive == pytest.approx([near, far, 0])
    assert negative == pytest.approx([far / 2, near / 2, 1 / 2])


def test_one_seed_labels_the_pair_like_it_and_each_object_once():
    [sampled] = sample_of(CREW + "<small>Advert</small>" * 30)
    boxes = [box(0, 0), box(20, 0), box(0, 20), box(20, 20), *(box(0, 50 + 20 * n, size=9) for n in range(30))]
    pairs = pairs_of(sampled, (0, 1), (2, 3), (0, 3), *((2, 4 + n) for n in range(30)))
    seeds = [Example(0, "file", 1.0, "director")]
    labels = PageGraph(replace(sampled, boxes=dict(enumerate(boxes))), pairs, seeds).propagate(seeds)
    assert [(label.pair, label.origin, label.relation) for label in labels] == [
        (0, "file", "director"),
        (1, "propagation", None),
    ]
