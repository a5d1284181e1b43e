"""Small sites to crawl, and a crawl's events sorted for assertions."""

import time

import psutil
import pytest

from openceres.crawl.events import Captured, Failed, Finished, Gone, Moved, OutOfScope, Skipped, Unchanged, Validators
from openceres.crawl.settings import CrawlSettings
from openceres.crawl.source import crawl
from openceres.page.document import parse_page

needs_browser = pytest.mark.chromium


def detail(name, body="", head=""):
    return (
        f"<!doctype html><title>{name}</title>{head}<h1>{name}</h1>"
        f"<dl><dt>Maker<dd>{name} Works<dt>Colour<dd>green<dt>Weight<dd>2 kg</dl>{body}"
    )


def links(*paths):
    return "".join(f'<a href="{path}">more</a> ' for path in paths)


_OPTIONS = ("page_limit", "as_of", "browser", "login", "deadline", "pending", "already_read")


class Crawl:
    """Names are given without `base`. `known` is what the next crawl would be told."""

    def __init__(self, source, known=None, *, base="", **settings):
        self.known = dict(known or {})
        options = {name: settings.pop(name) for name in _OPTIONS if name in settings}
        *self.events, self.finished = crawl(str(source), CrawlSettings(**settings), dict(self.known), **options)
        assert isinstance(self.finished, Finished)
        assert len({event.name for event in self.events}) == len(self.events), "a page was reported twice"

        def of(kind):
            return {event.name.removeprefix(base): event for event in self.events if isinstance(event, kind)}

        self.captured, self.unchanged = of(Captured), set(of(Unchanged))
        self.moved = {name: event.to.removeprefix(base) for name, event in of(Moved).items()}
        self.skipped, self.failed, self.gone, self.out_of_scope = (
            {name: event.reason for name, event in of(kind).items()} for kind in (Skipped, Failed, Gone, OutOfScope)
        )
        self.known |= {page.name: page.validators or Validators() for page in self.captured.values()}
        for name in (*self.gone, *self.moved, *self.out_of_scope):
            self.known.pop(base + name, None)

    def texts(self, name):
        page = self.captured[name]
        return [field.text for field in parse_page(page.body, charset=page.charset).fields]


def crawl_server(server, start="/", known=None, host="127.0.0.1", **options):
    base = server.url("").replace("127.0.0.1", host)
    return Crawl(base + start, known, base=base, **options)


def wait_until_ended(processes, seconds=30):
    """Returns those that still run."""

    def runs(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + seconds
    while (running := list(filter(runs, processes))) and time.monotonic() < deadline:
        time.sleep(0.05)
    return running
