import pytest

from openceres.errors import HeldBackError
from openceres.site.home import Home
from tests.support import library


@pytest.fixture(scope="package")
def home(tmp_path_factory):
    """In `books` a price changed and changed back as a label appeared. The last run of `held` lost its prices."""
    home = Home(tmp_path_factory.mktemp("home"))
    books = library.write_pages(tmp_path_factory.mktemp("books"), range(12))
    (books / "cover.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    for changes in ({}, {"Price": "$99.00"}):
        library.write_pages(books, [0], changes=changes)
        library.run(home, books, method="colon")
    for n, binding in enumerate(["Cloth", "Leather", "Paper", "Board", "Spiral", "Vellum"]):
        library.write_pages(books, [n], changes={"Binding": binding})
    library.run(home, books, method="colon", options={"relearn": True})
    held = library.write_pages(tmp_path_factory.mktemp("held"), range(20, 50))
    library.run(home, held, "held", method="colon")
    library.write_pages(held, range(20, 50), changes={"Price": None})
    with pytest.raises(HeldBackError):
        library.run(home, held, "held", method="colon")
    return home
