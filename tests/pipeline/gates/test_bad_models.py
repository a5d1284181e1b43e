"""The train gate tries the learned program on withheld pages, so a model that is really bad fails it."""

import numpy as np
import pytest

from openceres.errors import HeldBackError
from openceres.extract.model.network import Arithmetic, Network, Shape
from openceres.extract.model.roles import Role
from openceres.extract.model.weights import using_networks
from tests.support import library

MENUS = "".join(
    f"<h3>{title}</h3><ul>{''.join(f'<li><a href=/{n}>{title} {word}</a>' for n, word in enumerate(words))}</ul>"
    for title in ("Fiction", "Poetry", "Travel", "Cookery", "Maps", "Gifts", "Music", "Games")
    for words in [("offers", "arrivals", "classics", "prizes")]
)


class Guesser(Arithmetic):
    """It takes any text for a bare value, with odds that are drawn at random."""

    def __init__(self, centre, spread):
        super().__init__({})
        self._draw = lambda size: np.random.default_rng(size).normal(centre, spread, size)

    def linear(self, name, rows, size):
        scores = np.zeros((len(rows), size), np.float32)
        if name == "roles":
            scores -= 20
            scores[:, Role.BOILERPLATE], scores[:, Role.BARE] = 0, self._draw(len(rows))
        return scores - 5 * name.startswith(("page", "pair"))

    def table(self, name, length, size):
        return np.zeros((length, size), np.float32)


@pytest.fixture
def pages(folder):
    folder.mkdir(exist_ok=True)
    for n in range(24):
        shelf = f"<form><p>{7 * n + 3}/{n * n}<input></p><button>Reserve {n}-{n * n}</button></form>"
        (folder / f"{n}.html").write_text(library.page(n).replace("<footer>", f"{shelf}<footer>{MENUS}"))
    return folder


def test_the_shipped_model_passes_and_the_summary_names_what_it_leaves_out(home, pages):
    summary = library.run(home, pages).stages["train"].summary
    assert "finds 30 of 30 known facts on withheld pages; it leaves out" in summary
    assert "“Reserve 0-0”" in summary


@pytest.mark.parametrize("guesser", [Guesser(0, 3), Guesser(5, 0)], ids=["at random", "everything"])
def test_a_model_that_guesses_is_held(home, pages, guesser):
    with using_networks([Network(guesser, Shape())]), pytest.raises(HeldBackError, match="train gate"):
        library.run(home, pages)
