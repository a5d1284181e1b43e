"""Signing in through a form that needs the page's scripts."""

import json
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from openceres.crawl.browser.cookies import take_back
from openceres.crawl.browser.gateway import Gateway
from openceres.crawl.browser.tab import read_script, start_browser
from openceres.crawl.http.addresses import AddressPolicy
from openceres.crawl.http.credentials import LoginError, LoginForm
from openceres.crawl.http.job import Job
from openceres.page.browser import Browser, NavigatedError

_POLL_SECONDS = 0.1
_MOST_SECONDS = 15


def sign_in_with_browser(
    job: Job, policy: AddressPolicy, form: LoginForm, is_trusted: Callable[[str], bool]
) -> tuple[str, dict[str, list[str]]]:
    """The address at which it ends, and the `Set-Cookie` lines for each URL of the site and of the login."""
    script = read_script("login.js")
    names, seconds = json.dumps(list(form.values)), min(job.settings.timeout, _MOST_SECONDS)
    look = f"({script})({names}).look()"
    with closing(Gateway(policy, job.credentials.proxy)) as gateway, closing(start_browser(job, gateway)) as browser:
        browser.command("Page.navigate", url=form.url)
        before = _wait_for(browser, look, lambda state: state["passwords"] is not None, seconds)
        if before["passwords"] is None:
            known = ", ".join(before["names"]) or "none"
            raise LoginError(form.url, f"it does not have all of login.fields. Its fields are: {known}")
        if not (is_trusted(before["url"]) and is_trusted(before["action"])):
            raise LoginError(form.url, "its form is on another host. If that is right, name it under crawl.hosts")
        values = list(map(form.typed_into, form.values, before["passwords"]))
        with suppress(NavigatedError):
            browser.evaluate(f"({script})({names}).submit({json.dumps(values)}, {json.dumps(before['url'])})")
        after = _wait_for(browser, look, lambda state: state["passwords"] is None and state["isLoaded"], seconds)
        if after["passwords"] is not None:
            raise LoginError(form.url, "the site still asks to sign in. Check the values of login.fields")
        cookies = {url: take_back(browser, url, {}) for url in (form.url, after["url"], job.starts[0])}
    if not any(cookies.values()):
        raise LoginError(
            form.url, "the site keeps its session in no cookie. Give its token under crawl.headers instead"
        )
    return after["url"], cookies


def _wait_for(
    browser: Browser, look: str, is_reached: Callable[[dict[str, Any]], bool], seconds: float
) -> dict[str, Any]:
    """Gives the last state of the page, also when the time is up."""
    state: dict[str, Any] = {"passwords": None, "names": []}
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(NavigatedError):
            if is_reached(state := browser.evaluate(look)):
                break
        time.sleep(_POLL_SECONDS)
    return state
