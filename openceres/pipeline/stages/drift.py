"""Whether the stored model still fits the site, judged by trying it on some of the pages that changed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from openceres._wording import count
from openceres.extract.template.clustering import Templates, signature
from openceres.extract.template.sampling import spread
from openceres.extract.wrapper.reading import Misfit
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.page.text import match_key
from openceres.page.tree import UnreadablePageError
from openceres.pipeline.extraction import SiteExtractor, describe
from openceres.pipeline.methods import TRAITS
from openceres.pipeline.run import Run
from openceres.store.database import Connection, dicts
from openceres.store.model import StoredModel
from openceres.store.packs import parse_stored
from openceres.store.version_views import hide_lost_blobs

_TRIED_PAGES = 60
_REMEMBERED_PAGES = 40
# The model marks fewer misfits than this one by one, which is cheaper than learning the site again.
_UNFIT_SHARE = 0.2
# Shorter values turn up on a page by chance.
_TELLING_LENGTH = 4


@dataclass(frozen=True)
class LearningNeed:
    """`pages` showed the misfit, so they belong in the new sample, or else are tried again with the next changes."""

    learn: bool
    reason: str
    pages: Sequence[str] = ()
    odd_labels: Sequence[str] = ()


@dataclass(frozen=True)
class Published:
    subject: str
    label: str
    object: str
    in_row: bool = False


def learning_need(run: Run, db: Connection) -> LearningNeed:
    """`db` is the run's crawl file."""
    site, model, counts = run.site, run.base_model, run.record.stages["crawl"].counts
    if site.kind == "list":
        return LearningNeed(False, "list pages need no learning")
    if run.options.relearn:
        return LearningNeed(True, "relearning was asked for")
    if model is None:
        same = run.base and run.base.approach == site.approach and counts["pages"] == counts.get("unchanged")
        return LearningNeed(False, "no page changed") if same else LearningNeed(True, "the site has no model yet")
    if model.inputs != run.learning_inputs:
        return LearningNeed(True, "the seeds, the method or the learning settings changed")
    if model.superseded:
        return LearningNeed(True, "the model was learned by an earlier release")
    if model.data and site.threshold < model.data.get("floor", 0):
        return LearningNeed(True, "the threshold was lowered")
    if model.site_pages < TRAITS[site.method].sample_pages and counts["pages"] >= 2 * model.site_pages:
        return LearningNeed(True, f"the model was learned from only {count(model.site_pages, 'page')}")
    untried = "SELECT page FROM pages WHERE change <> 'unchanged' OR model IS DISTINCT FROM ?"
    names = spread(name for (name,) in db.execute(untried, [model.id]).fetchall())[:_TRIED_PAGES]
    if not names:
        return LearningNeed(False, "no page changed", model.misfits)
    return _try_model(run, db, model, [*names, *model.misfits])


def _try_model(run: Run, db: Connection, model: StoredModel, names: list[str]) -> LearningNeed:
    run.view_base(db)
    hide_lost_blobs(db, run.store, run.site.name)
    published = defaultdict(list)
    current = "FROM old_spans WHERE until IS NULL AND confidence >= ? AND page IN (SELECT unnest(?))"
    query = f"SELECT page, subject, label, object, coalesce(item, record) IS NOT NULL {current}"
    for name, *fact in db.execute(query, [run.site.threshold, names]).fetchall():
        published[name].append(Published(*fact))
    extractor = SiteExtractor(run.site, model, run.home.root, run.base.taught if run.base else None)
    trial = DriftEvidence(extractor, Templates.from_data(model.templates))
    named = "page IN (SELECT unnest(?))"
    before = (
        f"SELECT old_pages.*, pack, start, length, size FROM old_pages JOIN old_blobs USING (snapshot) WHERE {named}"
    )
    earlier = {stored["page"]: stored for stored in dicts(db, before, [list(set(names) - set(model.misfits))])}
    for now in dicts(db, f"FROM stored_pages WHERE {named} ORDER BY page", [names]):
        frames = [(stored, run.packs.frame(stored)) for stored in (now, earlier.get(now["page"])) if stored]
        # The extract stage reports a page that cannot be read.
        with suppress(UnreadablePageError):
            trial.add(published[now["page"]], *(parse_stored(*frame) for frame in frames))
    need = trial.verdict(set(model.odd_labels), run.record.stages["crawl"].counts["pages"])
    newest_first = [name for name in dict.fromkeys(names) if name in need.pages]
    return need if need.learn else replace(need, pages=newest_first[:_REMEMBERED_PAGES])


@dataclass
class DriftEvidence:
    """The evidence, each kind with the pages that gave it."""

    extractor: SiteExtractor
    templates: Templates
    tried: int = 0
    crashes: dict[str, str] = field(default_factory=dict)
    unfit: dict[str, str] = field(default_factory=dict)
    strange: list[str] = field(default_factory=list)
    lost: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    unfamiliar: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def add(self, published: Sequence[Published], page: Page, before: Page | None = None) -> None:
        try:
            self._weigh(published, page, before)
        except UnreadablePageError:
            raise
        except Exception as error:  # One page must not fail its site, but a model that fails on it does not fit.
            self.crashes[page.name] = describe(error)

    def _weigh(self, published: Sequence[Published], page: Page, before: Page | None) -> None:
        """What was odd about the page `before` it changed is no news, or a changed token could cause relearning."""
        kind, facts, misfits = self.extractor.facts(page)
        if kind == "list":
            return
        for label in lost_labels(page, published, facts):
            self.lost[label].append(page.name)
        if news := {own.name for own in misfits} - {own.name for own in self._misfits_of(before if misfits else None)}:
            self.unfit[page.name] = next(str(own) for own in misfits if own.name in news)
        if self._is_strange(page) and not (before and self._is_strange(before)):
            self.strange.append(page.name)
        if (detail := self.extractor.detail) and (labels := detail.unfamiliar_labels(page)):
            for label in labels - (detail.unfamiliar_labels(before) if before else set()):
                self.unfamiliar[label].append(page.name)
        self.tried += 1

    def _misfits_of(self, page: Page | None) -> Sequence[Misfit]:
        return self.extractor.learned(page).misfits if page else ()

    def _is_strange(self, page: Page) -> bool:
        return self.templates.assign(signature(page)) is None

    def verdict(self, settled: set[str], site_pages: int) -> LearningNeed:
        recurring = min(2, site_pages)
        odd = sorted(label for label, pages in self.unfamiliar.items() if len(pages) >= recurring)
        odd = [label for label in odd if label not in settled]
        failure = self.crashes and f"fails on {count(len(self.crashes), 'page')} ({min(self.crashes.values())})"
        if len(self.crashes) >= recurring:
            reason = f"the stored model {failure}"
        elif self.lost:
            label = max(sorted(self.lost), key=lambda label: len(self.lost[label]))
            reason = f'the model no longer finds "{label}" on {count(len(self.lost[label]), "page")} that show it'
        elif len(self.strange) >= recurring:
            reason = f"{count(len(self.strange), 'page')} of a new template"
        elif len(self.unfit) >= max(recurring, _UNFIT_SHARE * self.tried):
            reason = f"{count(len(self.unfit), 'page')} fail a guard: {min(self.unfit.values())}"
        elif odd:
            reason = f'the label "{odd[0]}" is new'
        else:
            lone = (page for label, pages in self.unfamiliar.items() if label not in settled for page in pages)
            reason = f"the stored model fits the {count(self.tried, 'changed page')} tried"
            reason += f", but {failure}" if failure else ""
            return LearningNeed(False, reason, sorted({*self.strange, *self.unfit, *lone}))
        witnesses = [*self.lost.values(), self.strange, list(self.unfit), *(self.unfamiliar[label] for label in odd)]
        return LearningNeed(True, reason, sorted({page for pages in witnesses for page in pages}), odd)


def lost_labels(page: Page, published: Iterable[Published], facts: Sequence[Fact]) -> set[str]:
    """The labels of published facts that the page still shows and the model now misses.

    A value that gave way to another under the same label is a change of the site, and no sign of misfit.
    """
    published = list(published)
    found = {(fact.predicate, fact.object) for fact in facts}
    before = {(fact.label, fact.object) for fact in published}
    values, labels = {fact.object for fact in facts}, {fact.predicate for fact in facts}
    replaced = Counter(label for label, _ in found - before)
    texts = {match_key(field.text) for field in page.fields}
    text = match_key(" ".join(field.text for field in page.fields))
    lost = set()
    # Rows come and go, and their values turn up elsewhere on the page. Only a column that is lost whole tells.
    for fact in (fact for fact in published if not (fact.in_row and fact.label in labels)):
        if (fact.label, fact.object) in found or (key := match_key(fact.object)) not in text:
            continue
        labelled = match_key(fact.label) in text
        if not labelled and fact.object in values:
            continue
        if replaced[fact.label]:
            replaced[fact.label] -= 1
        elif labelled or (key in texts and len(key) >= _TELLING_LENGTH):
            lost.add(fact.label)
    if (
        published
        and facts
        and not facts[0].item
        and _subject_slipped(page, published[0].subject, facts[0].subject, texts)
    ):
        lost.add("the subject")
    return lost


def _subject_slipped(page: Page, before: str, now: str, texts: set[str]) -> bool:
    return before != now and match_key(before) in texts and match_key(before) in match_key(page.title)
