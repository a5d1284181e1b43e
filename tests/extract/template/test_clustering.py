import json
import random

import pytest

from openceres.errors import InputError
from openceres.extract.template.clustering import MAX_TEMPLATES, Templates, cluster, signature
from openceres.page.document import parse_page

MENU = "<nav><ul><li><a>Home</a></li><li><span><a>Films</a></span></li></ul></nav>"


def of(html):
    return signature(parse_page(html.encode()))


def film(n):
    rows = "".join(f"<tr><th>Label {i}</th><td><a>Value {n}</a></td></tr>" for i in range(1 + n % 7))
    awards = "<section><h2>Awards</h2><p>None</p></section>" if n % 3 == 0 else ""
    return of(f'{MENU}<main class="css-{n:x}f"><h1>Film {n}</h1><table>{rows}</table><p>Plot</p>{awards}</main>')


def person(n):
    return of(f"{MENU}<main><h1>Person {n}</h1><dl><dt>Born</dt><dd><time>19{n:02}</time></dd></dl></main>")


def test_class_names_and_list_lengths_leave_the_signature_alone():
    assert film(1) == film(5)


def test_optional_blocks_stay_in_one_template_and_the_largest_comes_first():
    films, people = [film(n) for n in range(12)], [person(n) for n in range(5)]
    templates = cluster(people + films)
    assert {templates.assign(page) for page in films} == {0}
    assert {templates.assign(page) for page in people} == {1}


def test_the_order_of_pages_does_not_matter():
    pages = [film(n) for n in range(6)] + [person(n) for n in range(6)] + [of("<pre>Not found</pre>"), of("")]
    expected = cluster(pages)
    assert None not in map(expected.assign, pages)
    for seed in range(5):
        random.Random(seed).shuffle(pages)
        assert cluster(pages) == expected


def test_a_page_of_another_kind_belongs_to_no_template():
    assert cluster([film(1)]).assign(person(1)) is None
    assert cluster([]).assign(person(1)) is None


def test_pages_that_are_all_different_give_a_bounded_number_of_templates():
    pages = [of(f"<a{n}><b{n}><c{n}>text</c{n}></b{n}></a{n}>") for n in range(MAX_TEMPLATES + 20)]
    assert len(cluster(pages)) == MAX_TEMPLATES


def test_templates_survive_json_and_a_newer_format_is_refused():
    templates = cluster([film(1), person(1)])
    data = json.loads(json.dumps(templates.to_data()))
    assert Templates.from_data(data) == templates
    with pytest.raises(InputError, match="newer"):
        Templates.from_data(data | {"format": 99})
