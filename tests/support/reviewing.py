"""A catalogue with something for each verdict of a review, and shorthands for its sheet."""

from openceres.pipeline.review.session import open_review
from openceres.pipeline.runner import run_site
from openceres.site.file import load_site
from openceres.store.runs import RunOptions
from tests.support import library

BOOKS = range(8)
MOODS = ["calm", "tense", "droll", "bleak", "warm", "eerie", "brisk", "tender", "wry", "grand"]
# With these off, the model's view of the unlabelled texts does not decide what is left out.
SETTINGS = "# Our library.\nsource: pages\nrender: false\nextract: {bare_values: false, records: false}\n"


def write_books(folder, redesigned=False, more=None):
    """`more` is a further label for every book. A box that reads like an advert keeps the model from `Loans`."""
    folder.mkdir(exist_ok=True)
    for n in BOOKS:
        loans = "".join(f"<li><b>{library.book(n + k)[1]['Author']}</b> <i>{k + 3} days</i></li>" for k in range(3))
        links = "".join(f"<a href=/m/{mood}>{mood}</a> " for mood in MOODS[n : n + 3])
        boxes = [f"<h3>Recommended for moods</h3><div>{links}</div>", f"<h3>Last loans</h3><ul>{loans}</ul>"]
        rest = "".join(f"<aside class=promo>{box}</aside>" for box in boxes) + f"<p class=shelf>Room-{n}B</p>"
        if redesigned:
            rest = rest.replace("aside", "section").replace("h3", "h4").replace("class=promo", "class=ad")
        changes = {"Subjects": f"{MOODS[n]} seas, {MOODS[n + 1]} ports"} | ({more: f"{n + 2} kg"} if more else {})
        page = library.page(n, changes, redesigned=redesigned)
        (folder / f"{n}.html").write_text(page.replace("</main>", f"{rest}</main>"))


def add_books(home, settings=""):
    home.sites_dir.mkdir(parents=True, exist_ok=True)
    home.site_path("books").write_text(SETTINGS + settings)
    write_books(home.root / "pages")


def rerun(home, **options):
    return run_site(home, load_site(home, "books"), RunOptions(**options))


def ids(home):
    """By title. The unlabelled shelf is `Room`."""
    with open_review(home, "books") as review:
        parts = review.sheet.parts.values()
    return {"Room" if own.samples[:1] and own.samples[0].startswith("Room") else own.title: own.id for own in parts}


def published(home, page="0.html", view="current_triples"):
    query = f"SELECT predicate, object FROM {view} WHERE page = '{page}' ORDER BY ALL"
    return [(row["predicate"], row["object"]) for row in library.rows(home, query)]
