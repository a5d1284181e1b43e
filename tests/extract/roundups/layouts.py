"""Three sets of products, and the ways in which small sites lay such products out."""

from typing import NamedTuple

from openceres.extract.roundups.items import PRODUCT_NAME, PURCHASE_LINK, REVIEW_TEXT
from openceres.page.document import parse_page


class Product(NamedTuple):
    name: str
    review: list[str]
    link: str


class Article(NamedTuple):
    title: str
    intro: str
    buy: str
    award: str
    guide: str
    advice: str
    products: list[Product]


def _products(*rows):
    return [Product(name, review, f"https://shop.example/item/{n}") for n, (name, *review) in enumerate(rows, 71)]


KETTLES = Article(
    "The best kettles",
    "We boiled a great deal of water over six weeks to find the ones worth having.",
    "Check price",
    "Best for tea",
    "How to choose a kettle",
    "Think about how much water you boil at once, and how hard the water is where you live.",
    _products(
        (
            "Brenna Swift 2",
            "The Brenna boils a litre in under three minutes and pours without a drip.",
            "Its lid opens wide, so scale is easy to scrub away.",
        ),
        ("Okoro Gooseneck", "A thin spout gives fine control over the flow, which suits filter coffee."),
        (
            "Halden K300",
            "This is the quietest model we tried, and its handle stays cool.",
            "The water gauge is hard to read in a dim kitchen.",
        ),
        ("Tilly Travel Kettle", "It folds flat, weighs very little and works on either voltage."),
    ),
)
LAMPEN = Article(
    "Die besten Schreibtischlampen",
    "Wir haben zwölf Lampen einen Monat lang im Büro benutzt und die Helligkeit gemessen.",
    "Zum Angebot",
    "Testsieger",
    "Worauf es beim Kauf ankommt",
    "Eine gute Lampe flimmert nicht und lässt sich in der Höhe verstellen.",
    _products(
        ("Lumo Arc 5", "Die Lumo leuchtet den ganzen Tisch gleichmäßig aus und lässt sich stufenlos dimmen."),
        ("Hellweg Studio", "Der Arm ist stabil und hält jede Position, der Fuß braucht aber viel Platz."),
        ("Nordlicht N20", "Für wenig Geld gibt es warmes Licht und einen Anschluss zum Laden des Telefons."),
    ),
)
REPUT = Article(
    "Viisi reppua retkelle",
    "Kannoimme reppuja metsässä ja tunturissa koko kesän ajan.",
    "Kauppaan",
    "Paras",
    "Repun pakkaaminen",
    "Painavat tavarat kannattaa sijoittaa lähelle selkää ja kevyet pohjalle.",
    _products(
        ("Kaira Polku 40", "Kaira istuu selkään hyvin, ja sen lantiovyö kantaa suurenkin kuorman."),
        ("Tunturo Light", "Kevyt reppu sopii päiväretkelle, mutta kangas kuluu nopeasti."),
        ("Vaara X2", "Vaara pitää sateen ulkona ilman erillistä suojaa, ja taskuja on riittävästi."),
        ("Ahma Trek 65", "Suuri rinkka vetää viikon varusteet, ja selkäosaa voi säätää."),
        ("Naali Mini", "Pieni ja edullinen reppu on hyvä valinta lapselle tai kaupunkiin."),
    ),
)

# Each is one item. `{p}`, `{div}` and `{loose}` are the review, in paragraphs of that kind.
LAYOUTS = {
    "flat headings": '<h2>{name}</h2>{p}<p><a href="{link}">{buy}</a></p>',
    "ranked sections": '<section><h2>{n}. {name}</h2>{p}<a href="{link}">{buy}</a></section>',
    "award and price": '<h3>{award}: {name} ($2{n})</h3><a class="button" href="{link}">{buy}</a>{p}',
    "linked headings": '<h3><a href="{link}">{name}</a></h3>{div}',
    "cards of divs": '<div class="card"><div class="card-title">{name}</div>{div}<a href="{link}">{buy}</a></div>',
    "bold paragraphs": '<p><strong>{n}. {name}</strong></p>{p}<p><a href="{link}">{buy}</a></p>',
    "loose text": '<b>{name}</b><br>{loose}<a href="{link}">{buy}</a><hr>',
    "list items": '<li><h3>{name}</h3>{p}<a href="{link}" rel="sponsored">{buy}</a></li>',
    "run-in names": '<li><strong>{name}</strong> – {loose}<a href="{link}">{buy}</a></li>',
    "award above the name": '<h2>{award} {n}</h2><h3>{name}</h3>{p}<p><a href="{link}">{buy}</a></p>',
    "definition list": '<dt>{name}</dt><dd>{p}<a href="{link}">{buy}</a></dd>',
    "table rows": '<tr><td><b>{name}</b></td><td>{p}</td><td><a href="{link}">{buy}</a></td></tr>',
    "image buttons": '<h2>{name}</h2>{p}<a href="{link}"><img src="buy.png"></a>',
    "captions and lists": (
        '<article><figure><img src="{n}.jpg"><figcaption>{name}. Photo: Mara Quill.</figcaption></figure>'
        "<h2>{name}</h2><p>Weight: {n}00 g | Warranty: {n} years</p>{p}<h3>+</h3><ul><li>Solid build</li></ul>"
        '<p><a href="{link}">{buy}</a></p></article>'
    ),
}
_CONTAINERS = {"<li": "<ol>{}</ol>", "<dt": "<dl>{}</dl>", "<tr": "<table>{}</table>"}


def html_of(article=KETTLES, layout="flat headings", *, before="", after=None, head=""):
    form = LAYOUTS.get(layout, layout)
    items = "".join(
        form.format(
            n=n,
            name=product.name,
            link=product.link,
            buy=article.buy,
            award=article.award,
            p="".join(f"<p>{text}</p>" for text in product.review),
            div="".join(f"<div>{text}</div>" for text in product.review),
            loose="".join(f"{text}<br>" for text in product.review),
        )
        for n, product in enumerate(article.products, 1)
    )
    after = f"<h2>{article.guide}</h2><p>{article.advice}</p>" if after is None else after
    return (
        f'<html><head><title>{article.title}</title>{head}</head><body><nav><a href="/">Home</a></nav>'
        f"<h1>{article.title}</h1><p>{article.intro}</p>{before}{_CONTAINERS.get(form[:3], '{}').format(items)}{after}"
        "<footer>© Counter Notes</footer></body></html>"
    )


def page_of(html, name="page.html", url=None):
    return parse_page(html.encode(), name, url)


def products_in(facts):
    """In the shape of `Article.products`. Several links of one item are joined by spaces."""

    def objects(item, predicate):
        return [fact.object for fact in facts if fact.item == item and fact.predicate == predicate]

    return [
        Product(*objects(item, PRODUCT_NAME), objects(item, REVIEW_TEXT), " ".join(objects(item, PURCHASE_LINK)))
        for item in sorted({fact.item for fact in facts})
    ]
