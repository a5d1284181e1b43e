"""Small sites for the full method, and its stages in one call."""

import json

import pytest

from openceres.extract.learn.method import FullMethod
from openceres.extract.method import SamplePage
from openceres.extract.seed_index import SeedIndex
from openceres.page.document import parse_page

NAMES = ["Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Ginkgo", "Hazel", "Ironwood", "Juniper"]
MAKERS = ["Ada Brook", "Ben Cole", "Cy Dunn", "Di Evans", "Ed Frost", "Flo Gray", "Gus Hale", "Hal Ives", "Ida Jay"]
MENU = '<ul><li><a href="/">Home</a></li><li><a href="/all">Catalogue</a></li><li><a href="/about">About</a></li></ul>'
FOOTER = '<div><h4>Company</h4><ul><li><a href="/jobs">Jobs</a></li><li><a href="/press">Press</a></li></ul></div>'
# The right answer stays in the test, which then tells when a training has learned it.
MODEL_ERRS = pytest.mark.xfail(reason="the shipped model gets this wrong", strict=True)


def maker(n):
    return MAKERS[n % len(MAKERS)]


def basics(n):
    """Three plain facts that give a page a body."""
    return {"Maker": maker(n), "Height": f"{70 + 3 * n} cm", "Code": f"QX-{4100 + 37 * n}"}


def table(pairs):
    return (
        "<table>" + "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in pairs.items()) + "</table>"
    )


def html(name, body, heading=None, head=""):
    heading = f"<h1>{name}</h1>" if heading is None else heading
    return f"<html><head><title>{name} | Stools</title>{head}</head><body>{MENU}<div>{heading}{body}</div>{FOOTER}"


def site(body, count=8):
    """`body(n)` is what stands under the heading of page n."""
    return [html(NAMES[n], body(n)) for n in range(count)]


def parse(documents):
    return [parse_page(document.encode(), f"{n}.html") for n, document in enumerate(documents)]


def learn(sample, seeds=()):
    method = FullMethod()
    trained = method.learn(sample, SeedIndex(seeds))
    return method.extractor(json.loads(json.dumps(trained.model)))


def confident(extractor, page):
    """The labelled facts."""
    return [fact for fact in extractor.extract(page) if fact.confidence >= 0.5 and fact.basis == "label"]


def extract(documents, seeds=()):
    """Each page's facts, after learning from all the pages."""
    pages = parse(documents)
    extractor = learn([SamplePage(page) for page in pages], seeds)
    return [confident(extractor, page) for page in pages]


def pairs_of(facts):
    return {(fact.predicate, fact.object) for fact in facts}
