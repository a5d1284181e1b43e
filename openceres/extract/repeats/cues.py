"""Words that hint at what a repeated part is. They are evidence for the networks, and are model-written."""

import re
from functools import lru_cache

from openceres.page.reader import Part

# Developers' own words, which are English whatever the page's language.
_CLASS_WORDS = {
    "chrome": "nav navbar navigation menu submenu megamenu footer masthead breadcrumb breadcrumbs toolbar toc navbox",
    "overlay": "modal dialog popup cookie cookies consent ot dropdown tooltip popover drawer flyout minicart",
    "aside": "aside sidebar widget side rail",
    "filter": "filter filters facet facets refinement refinements form fieldset sort",
    "others": """related similar recommended recommendations recommendation recs rec upsell upsells cross crosssell
        nearby also promo ad ads sponsored popular trending recent recently viewed suggestions suggested bought sims""",
    "slider": "carousel slider swiper slick slide slides owl splide gallery",
    "voices": "comment comments review reviews reviewer testimonial testimonials answer answers",
    "results": """results result listing listings search catalog catalogue collection archive grid products plp category
        ranking chart feed""",
    "card": "card item product tile teaser post entry article job offer hit",
    "data": "table stats statistics history cast credits episode episodes season offers versions timeline schedule",
    "facts": "info infobox spec specs specification specifications attribute attributes fact facts faq accordion",
    "main": "main",
    "name": "name title heading headline",
    "minor": """brand vendor author byline category categories tag tags badge label meta date time location company
        seller sub subtitle description excerpt summary caption rating sku""",
    "action": "btn button cta compare wishlist favorite favourite share quickview toggle",
}
ROLES = tuple(_CLASS_WORDS)
_ROLE_OF = {word: role for role, words in _CLASS_WORDS.items() for word in words.split()}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def _pattern(words: str) -> re.Pattern[str]:
    """Each entry matches at the start of a word, or anywhere in a script that has no spaces."""
    entries = (" ".join(entry.split()) for entry in words.split(","))
    return re.compile("|".join(rf"\b{entry}" if entry < "\u3040" else entry for entry in entries), re.IGNORECASE)


# The rows under such a heading are never what the page is about.
RELATED = _pattern(
    r"""related, similar, also\b, more (?:from|like), you (?:may|might), like this, recently viewed, nearby, bought,
    read next, goes well, complete the, more on, ähnlich, verwandt, liés, auch\b, zuletzt angesehen,
    passend, similaire, aussi, également,
    relacionad, también, semelhante, também, correlat, simili, anche\b, gerelateerd, vergelijkba, podobn, souvisej,
    liknande, benzer, похож, также, 相关, 相關, 也喜欢, 猜你, 関連, 관련"""
)
PROMOTED = _pattern(
    r"""recommend, more (?:by|in|to), popular, trending, recently, latest, others?\b, viewed, sponsored, featured,
    best.?sell, news\b, discover, explore, weitere, empf[eo]hl, beliebt, andere, autres, recommand, même, otr[oa]s,
    recomend, outros, consigli, polecan, inne\b, рекоменд, другие, популярн,
    推荐, 推薦, 热门, 熱門, おすすめ, 人気, 추천"""
)
ABOUT_TOPIC = _pattern(
    r"""review, comment, cast\b, crew, credits, stat(?:s|istic), histor, episode, season, version, offers, career,
    results, awards, billed, dependen, releases, sessions, bids,
     changelog, activity, track, variant, schedule, bewertung, rezension, kommentar, besetzung, verlauf,
    avis\b, critique, distribution, reseña, opinion, comentari, reparto, avaliaç, elenco, recension, opini, отзыв,
    коммент, истори, статистик, 评论, 評論, 短评, 影评, 评价, 演职员, 演员, 记录, レビュー, 口コミ, 成績, 리뷰"""
)
LISTED = _pattern(
    r"""search, results?\b, list, top\b, all\b, rank, chart, archive, categor, browse, index, director, catalog, shop\b,
    page \d, jobs, for sale, rows\b, suche, ergebnis, alle\b, übersicht, seite \d, angebote, recherche, résultat,
    tous\b, toutes, classement, annonces, búsqueda, resultado, todos, busca, ricerca, elenco, wyniki, поиск, список,
    каталог, рейтинг, все\b, 搜索, 列表, 排行, 榜, 一覧, 検索, ランキング, 검색, 목록"""
)
COUNTED = _pattern(
    r"""\d+ (?:results|items|products|rows|jobs|matches|records|entries|ergebnisse|treffer|artikel|produkte|résultats),
    \d+ (?:produits|annonces|resultados|productos|produtos|risultati|prodotti|товар|результат), showing \d, sort by,
    sortier, trier, ordenar, ordina, сортир, per page, pro seite, par page, load more, 排序, 並び"""
)
THIS_ONE = _pattern(
    """this item, this product, current product, currently viewing, dieser artikel, dieses produkt, cet article,
    ce produit, este producto, este artículo, questo articolo, questo prodotto, этот товар, 本商品, この商品"""
)
NAME_HEADER = _pattern(
    r"""name, title, nom\b, titre, nombre, título, nome\b, titolo, titel, naam, nazwa, název, bezeichnung, summary,
    subject, назван, наимен, имя, 名, 标题, 標題, タイトル, 이름, 제목"""
)


def class_words(names: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(names)]


def roles_of(part: Part) -> frozenset[str]:
    element = part.element
    return _roles(f"{part.tag} {part.classes} {element.get('id', '')} {element.get('role', '')}")


@lru_cache(maxsize=16384)
def _roles(names: str) -> frozenset[str]:
    return frozenset(_ROLE_OF[word] for word in class_words(names) if word in _ROLE_OF)
