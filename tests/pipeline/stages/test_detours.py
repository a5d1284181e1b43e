"""A page that redirects to the index while the site still links to it."""

import pytest

from tests.support import library
from tests.support.web import WebServer, link_page, redirect

pytestmark = pytest.mark.slow


def test_a_temporary_redirect_to_the_index_retires_the_page_in_the_third_run_in_a_row(home):
    pages = {f"/books/{n}": library.page(n) for n in range(8)}
    with WebServer(pages | {"/": link_page(pages)}) as server:
        current = []
        for is_away in (False, True, False, True, True, True):
            server.pages["/books/0"] = redirect("/", 302) if is_away else pages["/books/0"]
            library.run(home, server.url())
            current.append(library.current_facts(home))
    assert current == [library.expected_facts(range(8))] * 5 + [library.expected_facts(range(1, 8))]
