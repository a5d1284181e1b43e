"""A small film site whose every fact is known, for the paper's method and the evaluation."""

import csv
import json

from openceres.extract.method import SamplePage
from openceres.extract.seed_index import Seed, SeedIndex
from openceres.page.box import Box
from openceres.page.document import parse_page

LABELS = ("Directed by", "Camera", "Studio", "Running time")


def title(n):
    return f"The {'ABCDEFGHIJKLMNOP'[n]} Affair"


def film(n, labels=LABELS):
    letter = "abcdefghijklmnop"[n]
    return dict(
        zip(labels, (f"Dora D{letter}", f"Carl C{letter}", f"S{letter} Pictures", f"{90 + n} min"), strict=True)
    )


def film_html(n, labels=LABELS):
    rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in film(n, labels).items())
    return (
        f"<title>{title(n)}</title><body><nav><a href='/'>Home</a> <a href='/all'>All films</a></nav>"
        f"<h1>{title(n)}</h1><table>{rows}</table><footer><small>Visit {1000 + 7 * n}</small></footer>"
    )


def sample_of(*bodies, template=0):
    return [SamplePage(parse_page(body.encode(), f"{template}-{n}.html"), template) for n, body in enumerate(bodies)]


def film_sample(count=8, labels=LABELS):
    return sample_of(*(film_html(n, labels) for n in range(count)))


def director_seeds(numbers):
    return SeedIndex(Seed(title(n), "director", film(n)["Directed by"]) for n in numbers)


def box(left, top, width=10, height=10, size=16):
    return Box(left, top, left + width, top + height, "serif", size, 400, "left")


def learn(method, sample, seeds):
    """The model goes through JSON, as it does in a run."""
    found = method.candidates(sample)
    alignment = method.align(sample, found, seeds)
    trained = method.train(sample, found, alignment.topics, method.propagate(sample, found, alignment), seeds)
    return method.extractor(json.loads(json.dumps(trained.model))), trained


def confident(extractor, html):
    return [fact for fact in extractor.extract(parse_page(html.encode())) if fact.confidence >= 0.5]


def write_labelled_site(folder, numbers, labels=LABELS, seeded=()):
    """In the benchmark's layout."""
    (folder / "pages").mkdir(parents=True)
    gold = {}
    for n in numbers:
        (folder / "pages" / f"{n:04}.htm").write_text(film_html(n, labels), encoding="utf-8")
        gold[f"{n:04}.htm"] = {"topic_entity_name": [title(n)]} | {k: [v] for k, v in film(n, labels).items()}
    (folder / "gold.json").write_text(json.dumps(gold), encoding="utf-8")
    if seeded:
        with (folder / "seeds.csv").open("w", newline="", encoding="utf-8") as file:
            rows = (seed[:3] for seed in director_seeds(seeded).all())
            csv.writer(file).writerows([("subject", "predicate", "object"), *rows])
    return folder
