"""The train gate tries the learned program on withheld pages, so a model that is really bad fails it."""

import numpy as np
import pytest

from openceres.errors import HeldBackError
from openceres.extract.learn import method
from openceres.extract.learn.network import Network
from openceres.extract.learn.prior import shipped_prior
from tests.support import library

MENUS = "".join(
    f"<h3>{title}</h3><ul>{''.join(f'<li><a href=/{n}>{title} {word}</a>' for n, word in enumerate(words))}</ul>"
    for title in ("Fiction", "Poetry", "Travel", "Cookery", "Maps", "Gifts", "Music", "Games")
    for words in [("offers", "arrivals", "classics", "prizes")]
)


class Guesser(Network):
    def __init__(self, centre, spread):
        self._draw = lambda size: np.random.default_rng(size).normal(centre, spread, size)

    def log_odds(self, table):
        return self._draw(len(table.rows))


@pytest.fixture
def pages(folder):
    folder.mkdir(exist_ok=True)
    for n in range(24):
        shelf = f"<form><p>{7 * n + 3}/{n * n}<input></p><button>Reserve {n}-{n * n}</button></form>"
        (folder / f"{n}.html").write_text(library.page(n).replace("<footer>", f"{shelf}<footer>{MENUS}"))
    return folder


def judge_with(monkeypatch, network):
    prior = shipped_prior()._replace(slot=network, tied_slot=network)
    monkeypatch.setattr(method, "shipped_prior", lambda: prior)


def test_the_shipped_model_passes_and_the_summary_names_what_it_leaves_out(home, pages):
    summary = library.run(home, pages).stages["train"].summary
    assert "finds 30 of 30 known facts on withheld pages; it leaves out" in summary
    assert "“Reserve 0-0”" in summary


@pytest.mark.parametrize("network", [Guesser(0, 3), Guesser(5, 0)], ids=["at random", "everything"])
def test_a_model_that_guesses_is_held(home, pages, monkeypatch, network):
    judge_with(monkeypatch, network)
    with pytest.raises(HeldBackError, match="train gate"):
        library.run(home, pages)
