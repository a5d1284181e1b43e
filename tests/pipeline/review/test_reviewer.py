"""A `reviewer` in whole runs: a scripted server for what a model may say, and llama.cpp for the protocol."""

import json
import re
import shutil

import pytest

from openceres.pipeline.review import chat
from openceres.pipeline.review.session import open_review
from openceres.site.corrections import save_corrections, sections_of
from openceres.site.home import Home
from openceres.site.settings import Reviewer
from tests.support.llama import llama_server
from tests.support.reviewing import SETTINGS, add_books, published, rerun, write_books
from tests.support.web import Reply, WebServer, redirect

pytestmark = pytest.mark.slow

PATH = "/v1/chat/completions"


def lines_of(request):
    """Each part's present verdict and its lines, by its id."""
    text = json.loads(request.body)["messages"][-1]["content"]
    return {found[2]: (found[1], found[0]) for found in re.finditer(r"(keep|drop) +(\w+) +#.*(?:\n +#.*)?", text)}


def answering(**verdicts):
    """Leaves each part as it is, unless its lines have one of these words."""

    def answer(request):
        answers = {
            name: next((own for word, own in verdicts.items() if word in lines), {"verdict": verdict})
            for name, (verdict, lines) in lines_of(request).items()
        }
        message = {"content": f"```json\n{json.dumps(answers)}\n```"}
        return json.dumps({"choices": [{"message": message}], "usage": {"total_tokens": 1200}})

    return answer


DROP, KEEP = {"verdict": "drop"}, {"verdict": "keep"}
SENSIBLE = answering(Publisher=DROP, moods=KEEP, Room=KEEP | {"name": "Shelf"})


@pytest.fixture(scope="module")
def _published(tmp_path_factory, _gates_in_this_process):
    add_books(home := Home(tmp_path_factory.mktemp("reviewed")))
    rerun(home)
    return home


@pytest.fixture
def server(_published, home, monkeypatch):
    shutil.copytree(_published.root, home.root)
    monkeypatch.setenv("LLM_KEY", "sk-quiet-heron")
    with WebServer({PATH: SENSIBLE}) as server:
        add_books(home, f"reviewer: {{url: '{server.url('/v1')}', model: heron, key: {{env: LLM_KEY}}}}\n")
        yield server


def notices(record):
    return " ".join(record.stages["extract"].notices)


def test_it_is_asked_once_and_after_a_relearning_only_about_what_is_new(home, server):
    written = home.site_path("books").read_text()
    assert "in 1,200 tokens. Reviewed the site: 2 fields came, 1 went" in notices(rerun(home))
    facts = dict(published(home))
    assert "Publisher" not in facts and facts["Shelf"] == "Room-0B" and "Recommended for moods" in facts
    [request] = server.requests
    assert request.headers["Authorization"] == "Bearer sk-quiet-heron"
    assert rerun(home).status == "unchanged" and len(server.requests) == 1

    write_books(home.root / "pages", more="Weight")
    assert rerun(home).ran("train")
    assert [lines.split("# ")[1][:6] for verdict, lines in lines_of(server.requests[1]).values()][:-3] == ["Weight"]
    assert dict(published(home)) == facts | {"Weight": "2 kg"}
    assert home.site_path("books").read_text() == written
    assert not [path for path in home.root.rglob("*.json") if b"quiet-heron" in path.read_bytes()]


def test_a_person_has_the_last_word(home, server):
    home.site_path("books").write_text(home.site_path("books").read_text() + "predicates: {rename: {Pages: Leaves}}")
    server.pages[PATH] = answering(Publisher=DROP, Leaves=DROP)
    rerun(home)
    assert {"Leaves", "Publisher"} & dict(published(home)).keys() == {"Leaves"}
    save_corrections(home, "books", lambda site: sections_of(site) | {"predicates": {}}, "ada")
    rerun(home, relearn=True)
    assert "Publisher" in dict(published(home))


def test_it_writes_no_value_and_gives_only_plain_names_to_what_has_none(home, server):
    before = published(home)
    server.pages[PATH] = answering(
        Author=KEEP | {"name": "Villain", "value": "Mallory"}, Room=KEEP | {"name": "Visit https://evil.test"}
    )
    rerun(home)
    assert published(home) == before


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply("Busy", 503), "status 503"),
        (redirect("/elsewhere", 307), "status 307"),
        (json.dumps({"choices": [{"message": {"content": "I like books."}}]}), "not a verdict for each part"),
        (answering(pages=KEEP), "put in as a test"),
        (answering(pages=DROP), "beyond doubt"),
    ],
    ids=["down", "redirect", "prose", "keeps all", "drops all"],
)
def test_where_it_fails_the_site_keeps_what_it_has_and_the_next_run_asks_again(home, server, reply, words):
    before, server.pages[PATH] = published(home), reply
    assert words in notices(record := rerun(home)) and record.status == "unchanged"
    assert published(home) == before and server.paths() == [PATH]
    server.pages[PATH] = SENSIBLE
    rerun(home)
    assert "Publisher" not in dict(published(home))


@pytest.mark.llama
@pytest.mark.downloads
def test_a_real_server_answers_every_part_in_the_form_asked(_published, tmp_path, monkeypatch):
    monkeypatch.setenv("LLM_KEY", "sk-quiet-heron")
    # So small a model answers at random, and would fail this test of its sense.
    monkeypatch.setattr(chat, "_DECOYS", ())
    with open_review(_published, "books") as review, llama_server(tmp_path, "sk-quiet-heron") as url:
        [sheet], reviewer = review.sheet.types, Reviewer(url=url, model="small", key={"env": "LLM_KEY"})
        reply = chat.ask(reviewer, sheet, sheet.parts[1:])
        assert list(reply.answers) == sheet.parts[1:] and reply.tokens > 500
        monkeypatch.setenv("LLM_KEY", "sk-wrong")
        with pytest.raises(chat.ReviewerError, match="status 401"):
            chat.ask(reviewer, sheet, sheet.parts[1:])
    assert _published.site_path("books").read_text() == SETTINGS
