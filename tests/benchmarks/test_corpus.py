from benchmarks.corpus import find_pages, write_corpus
from demo.sites import reelhouse, write_site
from openceres.page.document import parse_page


def test_variants_keep_the_template_and_have_facts_of_their_own(tmp_path):
    pages = find_pages(write_site(reelhouse(), tmp_path / "site") / "films")
    bodies = [path.read_bytes() for path in find_pages(write_corpus(pages, 40, tmp_path / "corpus"))]
    assert len(set(bodies)) == 40
    original, variant = (parse_page(bodies[number]) for number in (0, len(pages)))
    assert [element.tag for element in variant.root.iter()] == [element.tag for element in original.root.iter()]
    kept = {field.text for field in original.fields} & {field.text for field in variant.fields}
    assert {"Directed by", "Running time"} <= kept
    assert not any("mechanic" in text for text in kept)
