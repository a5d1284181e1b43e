"""Words and shapes that hint at a role. The models weigh them beside evidence that needs no language."""

import re


def _any_of(words: str, *, whole: bool = True) -> re.Pattern[str]:
    """`_` stands for a space. Scripts written without spaces have no word boundaries, so theirs match anywhere."""
    choices = [word.replace("_", " ") for word in words.split()]
    spaced = "|".join(word for word in choices if word[0] < "\u2e80")
    unspaced = "".join("|" + word for word in choices if word[0] >= "\u2e80")
    return re.compile(rf"\b(?:{spaced})\b{unspaced}" if whole else spaced + unspaced, re.IGNORECASE)


_BEST = r"""best(?:e[nmrs]?)? top favou?rites? meilleure?s? mejor(?:es)? miglior[ei]? melhor(?:es)? bästa? bedste?
    parhaat paras najlepsz\w+ nejlepší najboljš\w+ legjobb en_iyi terbaik лучш\w+ найкращ\w+ топ testsieger
    おすすめ ランキング 最佳 最好 推荐 推薦 排行 추천 베스트"""
ROUND_UP = _any_of(
    rf"""{_BEST} round-?ups? picks tested ranked ranking compared recommend\w* deals gifts? buy(?:ing|er.?s)_guide
    must-haves? awards alternatives worth_buying to_buy we_(?:love|like|tried) im_test vergleich bestenliste
    comparatif comparativa sélection classifica getest рейтинг 比較"""
)
ADVICE = _any_of(
    r"""how_to tips ways steps habits hacks trends practices mistakes reasons lessons ideas recipes
    tipps wege gründe rezepte conseils astuces consejos consigli dicas"""
)
AWARD = _any_of(
    rf"""{_BEST} pick choice winner runner-up budget upgrade splurge overall also_great most cheapest easiest
    greatest value award preistipp preis-leistungs?\w* empfehlung choix elección scelta escolha"""
)
BUY = _any_of(
    r"""buy shop order purchase price prices pricing deal deals offer offers view visit get_it check see_it try
    available kaufen preis angebot ansehen bestellen acheter prix offre voir comprar precio preço oferta ver acquista
    compra prezzo offerta kopen koop prijs bekijk köp køb kjøp pris kup cena купить цена
    購入 価格 見る 购买 購買 구매"""
)
POINTER = _any_of(
    r"""read(?:_(?:our|my|the))?(?:_\w+)?_(?:more|full|review) full_review learn_more see_also related our_review
    check_out_(?:our|my) weiterlesen mehr_dazu testbericht lire_(?:aussi|notre) leer_más leggi lees_meer"""
)
GUIDE = _any_of(
    r"""how what why who which when where should faqs? questions? guide tips conclusion verdict thoughts summary pros
    cons specs specifications features related comments? about methodology competition consider considering
    mentions others? more newsletter subscribe bottom_line takeaways? choosing
    wie warum fazit ratgeber kaufberatung fragen comment pourquoi cómo qué guía conclusión come perché conclusioni
    como hoe waarom conclusie как 選び方 まとめ"""
)
ALSO_RAN = _any_of(
    r"other honou?rable (?:the_)?competition also_(?:tested|considered) more additional weitere autres otr[oa]s"
)
SMALL_PRINT = _any_of(
    r"""commissions? affiliate disclosure disclaimer copyright rights_reserved newsletter subscribe sign_up cookies
    (?:photo|image)s?(?:_credits?|_by|_source) credit: courtesy getty advertisement provision werbung"""
)
_CURRENCY = r"(?:[$€£¥₹₩₽]|USD|EUR|GBP|CHF|kr\b|zł|Kč|円|元|руб)"
PRICE = re.compile(rf"(?:[A-Z]{{1,2}}(?=\$))?{_CURRENCY} ?\d[\d.,]*\+?|(?<![\d.,])\d[\d.,]*(?:,?-)? ?{_CURRENCY}")
RANK = re.compile(
    r"""^[^\w"“'(\[]{0,3}(?:
        (?:\#|no\.?\ ?|nr\.?\ ?|n[°º]\ ?|number\ |platz\ |top\ |第)\d{1,3}\b(?:[.):]|\ [-–—])?
        | [(\[]?\d{1,3}(?:\.(?!\d)(?:\ platz:?)?|[)\]:、．]|\ [-–—|/·](?=\ ))
        | 第?\d{1,3}[位名][:：]?
        | [^\x00-\u13ff]\ ?\d{1,3}\ ?[^\x00-\u13ff](?=\ )
    )\ ?""",
    re.IGNORECASE | re.VERBOSE,
)
SENTENCE_END = re.compile(r"[.!?…](?:[\"”’')»]*)(?: |$)|[。！？।]")

REDIRECT_PATH = re.compile(
    r"/(?:go|goto|out|outbound|redirect|redir|recommends?|refer|aff|affiliate|click|link|links|buy|deal|visit|r)"
    r"(?:[/?.]|$)|[?&](?:url|u|to|dest\w*)=http",
    re.IGNORECASE,
)
SHOP_PATH = re.compile(r"/(?:dp|gp|ip|p|itm|item|products?|produkte?|produits?|shop|store|cart)/", re.IGNORECASE)
TRACKING = re.compile(r"[?&](?:tag|aff\w*|ref|subid\w*|ascsubtag|clickref|irclickid|url|u|murl|id)=", re.IGNORECASE)
NOT_A_SHOP = re.compile(
    r"//(?:[\w-]+\.)*(?:facebook|twitter|x|instagram|pinterest|youtube|linkedin|reddit|tiktok|wikipedia|whatsapp|"
    r"flipboard|vimeo|flickr|unsplash|doi|youtu)\.\w+(?:/|$)|\.(?:gov|edu)(?:/|$)|\.(?:jpe?g|png|gif|webp|pdf)(?:\?|$)",
    re.IGNORECASE,
)

# These match the class and id of an element.
TITLE_CLASS = _any_of("title name head", whole=False)
PRODUCT_CLASS = _any_of("product item pick", whole=False)
BUTTON_CLASS = _any_of("btn button cta buy price offer affiliate shop merchant retailer deal", whole=False)
CAPTION_CLASS = _any_of("caption credit byline disclaimer disclosure", whole=False)
FACTS_CLASS = re.compile(r"(?<![a-z])(?:pros?|cons?|specs?|specifications?|features?|ratings?|price)(?![a-z])", re.I)
COMMENT_CLASS = re.compile(r"(?:^| )comments?(?:[-_]?(?:list|area|body|section))?(?: |$)", re.IGNORECASE)
ASIDE_CLASS = re.compile(
    r"(?<![a-z])(?:comments?|related|sidebar|footer|menu|nav|toc|faq|newsletter|author|share|social|promo|recirc\w*|"
    r"breadcrumbs?|trending|popular|modal|cookie)(?![a-z])",
    re.IGNORECASE,
)
