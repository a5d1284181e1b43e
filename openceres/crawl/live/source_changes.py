"""What becomes of known pages when the operator edits the source, or the start leads to another host."""

from collections import Counter
from collections.abc import Mapping, Sequence

from openceres.crawl import urls
from openceres.crawl.events import Validators
from openceres.crawl.http.job import Job
from openceres.crawl.live.notes import Notes
from openceres.crawl.scope import Hosts
from openceres.crawl.settings import CrawlSettings
from openceres.crawl.url_lists import may_be_sitemap


def unlisted(known: Mapping[str, Validators], listed: Sequence[str], settings: CrawlSettings) -> list[str]:
    """The known pages that are not in the file of URLs, were not reached from it, and have not moved within it."""
    entries, moved = set(map(urls.identity, listed)), moves_within_list(known, listed, settings)
    leads_further = settings.follow_links or any(map(may_be_sitemap, listed))

    def is_reached(url: str) -> bool:
        entry = Notes.of(known[url]).entry
        return urls.identity(entry) in entries if entry else bool(leads_further)

    return [url for url in known if not (urls.identity(url) in entries or url in moved or is_reached(url))]


def moves_within_list(
    known: Mapping[str, Validators], listed: Sequence[str], settings: CrawlSettings
) -> dict[str, str]:
    """The known pages whose line now has another scheme or host, each with the URL on that line."""
    lines, hosts = set(listed), Hosts(listed, settings.hosts)
    places = Counter(map(urls.place, lines))
    new = {urls.place(url): url for url in lines if url not in known and places[urls.place(url)] == 1}
    candidates = ((url, new.get(urls.place(url))) for url in known if urls.origin(url) and url not in lines)
    return {
        url: twin
        for url, twin in candidates
        if twin
        and (url not in hosts or urls.identity(url) == urls.identity(twin))
        # A line that has always redirected here is no news.
        and Notes.of(known[url]).entry != twin
    }


def moves_to_home(job: Job, known: Mapping[str, Notes], hosts: Hosts, home: str) -> tuple[dict[str, str], list[str]]:
    """Where known pages are expected now that the start is on the origin `home`, and those that have left the site."""
    moves, dropped, start, own = {}, [], job.starts[0], Hosts([home])
    for url, notes in known.items():
        if urls.origin(url) == home:
            continue
        twin, edited = home + urls.place(url), notes.setup != job.setup
        if url in own:
            if urls.origin(notes.entry) != urls.origin(start) if notes.entry else edited:
                moves[url] = twin
        elif url not in hosts:
            if edited and (notes.entry == start or twin in known):
                dropped.append(url)
            else:
                moves[url] = twin
    return moves, dropped
