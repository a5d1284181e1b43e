from urllib.parse import parse_qsl

import pytest

import openceres
from openceres.crawl.settings import LoginSettings
from openceres.site.file import make_site
from openceres.store.runs import list_runs
from tests.support.crawling import crawl_server, detail, links, needs_browser
from tests.support.web import Reply, WebServer, redirect

PASSWORD = "größe & 8 mehr"
FIELDS = {"user": "ann", "password": {"env": "PORTAL_PASSWORD"}}
INPUTS = '<input name="user"><input name="password" type="password">'
FORM = f"""<meta charset="utf-8"><title>Sign in</title><form method="post" action="/search"><input name="q"></form>
<form method="post" action="/session"><input type="hidden" name="csrf" value="t&amp;1">{INPUTS}
<input type="checkbox" name="public"><button name="go" value="1">Sign in</button></form>"""
BY_SCRIPT = f"""<meta charset="utf-8"><title>Sign in</title><div id="app"></div><script>
app.innerHTML = '<form>{INPUTS}<button>Sign in</button></form>';
app.onsubmit = async (event) => {{
  event.preventDefault();
  const body = new URLSearchParams([["csrf", "t&1"], ...new FormData(event.target), ["go", "1"]]);
  if ((await fetch("/session", {{method: "POST", body}})).url.endsWith("/")) location = "/";
}}</script>"""
PAGES = [f"/p{n}" for n in range(6)]


class Portal(WebServer):
    """A session lasts for so many `requests`. A guest gets what `for_guests` says."""

    def __init__(self, requests=100, for_guests=None, form=FORM):
        pages = {"/login": Reply(form, headers={"Set-Cookie": "seen=yes"}), "/session": self.sign_in}
        super().__init__(pages | {"/robots.txt": "User-agent: *\nDisallow: /login"}, fallback=self.page, etags=False)
        self.password, self.sessions, self.lifetime = PASSWORD, [], requests
        self.for_guests = for_guests or redirect("/login", 302)

    def sign_in(self, request):
        expected = [("csrf", "t&1"), ("user", "ann"), ("password", self.password), ("go", "1")]
        if parse_qsl(request.body.decode()) != expected or "seen=yes" not in request.headers.get("Cookie", ""):
            return redirect("/login", 303)
        self.sessions.append(self.lifetime)
        return Reply(status=303, headers={"Location": "/", "Set-Cookie": f"who=n{len(self.sessions)}; Path=/"})

    def page(self, request):
        if (
            not self.sessions
            or f"who=n{len(self.sessions)}" not in request.headers.get("Cookie", "")
            or not self.sessions[-1]
        ):
            return self.for_guests
        self.sessions[-1] -= 1
        if request.path not in ("/", *PAGES):
            return Reply(status=404)
        return detail(f"Item {request.path}", f'{links(*PAGES)}<a href="/bye">Abmelden</a><i>{PASSWORD}</i>')


@pytest.fixture(autouse=True)
def _password(monkeypatch):
    monkeypatch.setenv("PORTAL_PASSWORD", PASSWORD)


def crawl(portal, fields=FIELDS, **settings):
    return crawl_server(portal, login=LoginSettings(url=portal.url("/login"), fields=fields), concurrency=1, **settings)


def test_it_signs_in_with_the_hidden_fields_and_never_logs_out(monkeypatch):
    monkeypatch.setenv("AIRFLOW_CONN_PORTAL", f'{{"login": "ann", "password": "{PASSWORD}"}}')
    with Portal() as portal:
        result = crawl(portal, {name: {"connection": "portal"} for name in FIELDS})
    assert (sorted(result.captured), len(portal.sessions)) == (["/", *PAGES], 1)
    assert "/bye" not in portal.paths()
    assert "redacted" in result.texts("/p0")


@pytest.mark.parametrize(
    "for_guests",
    [None, Reply(status=403), Reply(status=404), detail("Teaser", '<a href="/login">Log in</a>')],
    ids=["a redirect", "403", "404", "a guest's page"],
)
def test_it_signs_in_again_when_the_session_ends(for_guests):
    with Portal(requests=9, for_guests=for_guests) as portal:
        result = crawl(portal)
    assert len(portal.sessions) > 1
    assert {page: result.texts(page)[0] for page in result.captured} == {own: f"Item {own}" for own in ("/", *PAGES)}


def test_a_login_that_fails_midway_ends_the_crawl_and_is_not_tried_again():
    with Portal(requests=6) as portal:
        portal.pages["/p0"] = lambda request: setattr(portal, "password", "new") or portal.page(request)
        with pytest.raises(openceres.InputError, match="still asks to sign in"):
            crawl(portal)
    assert portal.paths().count("/session") == 2


def test_a_failed_login_says_so_and_leaves_nothing_to_accept(home):
    with Portal() as portal, pytest.raises(openceres.InputError, match=r"The login at .* failed") as failure:
        portal.password = "another"
        openceres.run(
            portal.url(), site="portal", home=home.root, login={"url": portal.url("/login"), "fields": FIELDS}
        )
    assert PASSWORD not in str(failure.value)
    assert "held" not in [run.status for run in list_runs(home.store, "portal")]


def test_wrong_names_are_answered_with_the_forms_own():
    with Portal() as portal, pytest.raises(openceres.InputError, match="Its fields are: q, user, password, public"):
        crawl(portal, {"email": "ann"})


def test_the_password_goes_to_no_host_that_the_operator_did_not_name():
    with WebServer() as other, Portal(form=FORM.replace("/session", other.url("/session"))) as portal:
        with pytest.raises(openceres.InputError, match="would send the password to"):
            crawl(portal)
        assert other.paths() == []


def test_a_password_cannot_be_written_into_the_site_file():
    login = {"url": "https://portal.test/login", "fields": {"password": 12345678}}
    with pytest.raises(openceres.InputError, match="password is secret") as refusal:
        make_site("portal", {"source": "https://portal.test/", "login": login})
    assert "12345678" not in str(refusal.value)


@needs_browser
def test_a_form_that_a_script_draws_and_sends_is_filled_in_the_browser():
    with Portal(form=BY_SCRIPT) as portal:
        assert sorted(crawl(portal).captured) == ["/", *PAGES]


@pytest.mark.parametrize("form", [FORM, pytest.param(BY_SCRIPT, marks=needs_browser)], ids=["HTTP", "browser"])
def test_the_form_says_which_field_is_the_password(form):
    with Portal(form=form.replace('name="password"', 'name="password" id="code"')) as portal:
        assert "redacted" in crawl(portal, {"user": "ann", "code": FIELDS["password"]}).texts("/p0")
        with pytest.raises(openceres.InputError, match="code is secret") as refusal:
            crawl(portal, {"user": "ann", "code": PASSWORD})
    assert PASSWORD not in str(refusal.value)
    assert len(portal.sessions) == 1
