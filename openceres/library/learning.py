"""Learns a wrapper from pages that the caller holds."""

import os
from collections.abc import Iterable
from contextlib import closing
from hashlib import sha256

from openceres.errors import InputError
from openceres.extract.learn.method import FullMethod
from openceres.extract.learned import Learned, WrapperExtractor
from openceres.extract.method import MethodOptions, SamplePage
from openceres.extract.rows import kept_facts, rows_of
from openceres.extract.seed_index import SeedIndex
from openceres.extract.template import sampling
from openceres.extract.template.clustering import cluster, signature
from openceres.extract.wrapper.language import ACCEPTED
from openceres.library.file import FORMAT, WrapperFile
from openceres.library.pages import GivenPage, given_page
from openceres.library.rows import slots_of
from openceres.library.wrapper import Wrapper
from openceres.page.tree import UnreadablePageError


def learn_wrapper(pages: Iterable[object]) -> Wrapper:
    sample = _sample(_distinct(pages))
    learned = Learned.from_data(FullMethod(MethodOptions(threshold=ACCEPTED)).learn(sample, SeedIndex()).model)
    extractor = WrapperExtractor(learned, ACCEPTED)
    rows = {
        page.name: list(rows_of(page, kept_facts(page, extractor.extract(page), ACCEPTED)))
        for page in (entry.page for entry in sample)
    }
    return Wrapper(WrapperFile(FORMAT, learned, ACCEPTED, tuple(slots_of(rows).values())))


def _distinct(pages: Iterable[object]) -> dict[str, GivenPage]:
    """By name. Copies of one body would make its values look like the template's own text, so each counts once."""
    is_one_page = isinstance(pages, str | bytes | bytearray | os.PathLike) or hasattr(pages, "url")
    if is_one_page or not isinstance(pages, Iterable):
        raise InputError(
            f"`learn` takes a list of pages, and was given one {type(pages).__name__}. "
            'Give several pages of a site, as in learn([html1, html2, html3]) or learn(Path("pages").glob("*.html")).'
        )
    by_digest: dict[str, GivenPage] = {}
    for page in map(given_page, pages):
        if (body := page.body()).strip():
            digest = sha256(body).hexdigest()
            by_digest[digest] = min(by_digest.get(digest, page), page, key=lambda copy: copy.name)
    if not by_digest:
        raise InputError("`learn` was given no pages, or only empty ones. Give three or more pages of a site.")
    named: dict[str, GivenPage] = {}
    for digest, page in sorted(by_digest.items()):
        named[page.name if page.name and page.name not in named else f"{page.name}#{digest[:16]}"] = page
    return named


def _sample(pages: dict[str, GivenPage]) -> list[SamplePage]:
    signatures, problem = {}, None
    for name in sampling.spread(pages)[: sampling.SURVEYED_PAGES]:
        try:
            with closing(pages[name].parse(name)) as page:
                signatures[name] = signature(page)
        except UnreadablePageError as error:
            problem = error
    if not signatures:
        raise InputError(f"None of the pages can be read, as they are over a limit: {problem}. Give smaller pages.")
    templates = cluster(signatures.values())
    numbers = {name: templates.assign(found) for name, found in signatures.items()}
    template_of = {name: len(templates) if number is None else number for name, number in numbers.items()}
    ranked = sampling.interleave(list(template_of), template_of)[: sampling.SAMPLE_PAGES]
    taken = sampling.within_budget(pages[name].parse(name) for name in ranked)
    return [SamplePage(page, template_of[page.name]) for page in sorted(taken, key=lambda page: page.name)]
