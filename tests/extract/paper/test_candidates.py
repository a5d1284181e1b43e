from dataclasses import replace

from openceres.extract.paper.candidates import candidate_pairs
from openceres.extract.paper.layout import boxes_of
from tests.support.films import box, sample_of


def pairs_on_first_page(sample, k):
    return {(pair.label, pair.value) for pair in candidate_pairs(sample, k) if pair.page == sample[0].page.name}


def cast(*actors):
    return f"<div><h2>Cast</h2>{''.join(f'<p>{actor}</p>' for actor in actors)}</div><div><h2>Crew</h2></div>"


def test_the_papers_cast_example_with_k_1():
    tape, *others = sample_of(cast("Ethan Hawke", "Robert Sean Leonard", "Uma Thurman"), cast("Ethan Hawke"), cast("X"))
    boxes = [box(0, 0), box(0, 20), box(0, 40), box(0, 60), box(0, 75)]
    assert pairs_on_first_page([replace(tape, boxes=dict(enumerate(boxes))), *others], k=1) == {
        # The nearest string that is more frequent.
        ("Cast", "Ethan Hawke"),
        ("Ethan Hawke", "Robert Sean Leonard"),
        ("Crew", "Uma Thurman"),
        # The recursive step.
        ("Cast", "Robert Sean Leonard"),
        ("Cast", "Uma Thurman"),
    }


def test_a_predicate_is_more_frequent_than_its_object_and_is_no_number():
    sample = sample_of(*(f"<p>Language</p><p>English</p><p>2001</p><p>Film {n}</p>" for n in "ab"))
    assert pairs_on_first_page(sample, k=5) == {("Language", "Film a"), ("English", "Film a")}


def test_a_cell_is_next_to_its_label_however_wide_the_table():
    first, other = sample_of(*(f"<table><tr><td>Founded<td>19{n}</table><p>Share</p>" for n in (10, 20)))
    first = replace(first, boxes={0: box(0, 0), 1: box(900, 0), 2: box(900, 30)})
    assert pairs_on_first_page([first, other], k=1) == {("Founded", "1910")}


def test_pairs_stay_linear_in_the_fields_of_a_page():
    rows = 2000
    sample = sample_of(*("".join(f"<p><b>Key {i}</b> {page}{i}</p>" for i in range(rows)) for page in "ab"))
    pairs = pairs_on_first_page(sample, k=5)
    assert {(f"Key {i}", f"a{i}") for i in range(rows)} <= pairs
    assert len(pairs) <= 10 * rows


def test_without_a_browser_cells_and_inline_text_go_across_and_blocks_go_down():
    [page] = sample_of("<table><tr><th>A<td>b <i>c</i></table><p>d</p><p hidden>e</p><p>|</p>")
    a, b, c, d = boxes_of(page).values()
    assert a.top == b.top == c.top < d.top
    assert a.left == d.left < b.left < c.left
    assert a.weight > b.weight
