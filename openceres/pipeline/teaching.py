"""Learns the site file's `fields` and `subject` from a run's stored pages, and finds them again after a redesign."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from openceres._wording import count
from openceres.errors import InputError
from openceres.extract.evidence.candidates import Example
from openceres.extract.evidence.captions import Captions
from openceres.extract.evidence.example_labels import learn_label
from openceres.extract.evidence.example_rows import learn_group
from openceres.extract.evidence.groups import TaughtGroup
from openceres.extract.evidence.labelled import TaughtLabel
from openceres.extract.evidence.readings import ExampleReader, Reading
from openceres.extract.evidence.shown import ShownPage
from openceres.extract.evidence.spotting import find_spots, similar_texts
from openceres.extract.evidence.taught import TaughtRule
from openceres.extract.template.sampling import alternate, spread
from openceres.hints.pointers import SUBJECT, Pointer, title_of, values_of
from openceres.page.text import shown_key
from openceres.page.tree import UnreadablePageError
from openceres.pipeline.extraction import SiteExtractor
from openceres.pipeline.run import Run
from openceres.store.database import Connection, dicts
from openceres.store.version_views import hide_lost_blobs

_SAMPLE_PAGES = 40
_CHANGED_PAGES = 16
_FEWEST_PAGES = 10
_SAMPLE_BYTES = 8 * 2**20
_MOST_FIELDS = 8
# Between slots this close in merit, a choice would be a guess.
_TIED = 0.075
_PUBLISHED = """(
    SELECT page, old_pages.url, old_pages.charset, snapshot, pack, start, length, size
    FROM old_pages JOIN old_blobs USING (snapshot)
)"""
# This run's pages, and the published ones that it did not read.
_STORED = f"""(
    SELECT page, url, charset, snapshot, pack, start, length, size, change FROM stored_pages
    UNION ALL
    SELECT *, 'unchanged' FROM {_PUBLISHED} ANTI JOIN pages USING (page)
)"""

_FIRST_ROWS = """
    SELECT page, list([label, object] ORDER BY position) FROM old_spans
    WHERE until IS NULL AND basis = 'taught' AND section = [?] AND page IN (SELECT unnest(?::VARCHAR[]))
    GROUP BY page, record
    QUALIFY row_number() OVER (PARTITION BY page ORDER BY count(*) DESC, record) = 1
    ORDER BY page"""
_PAGES_BEYOND = """
    SELECT min(page) FROM facts GROUP BY page_type, label, item IS NULL, record IS NULL
    HAVING NOT bool_or(list_contains(?::VARCHAR[], page)) ORDER BY count(DISTINCT page) DESC, 1"""


class Tutor:
    """`db` is the run's crawl file, with the views of the base version."""

    def __init__(self, run: Run, db: Connection) -> None:
        self._run, self.run_id = run, run.record.run_id
        self._db = db
        self._pages: dict[tuple[str, str], ShownPage] = {}
        self.notices: list[str] = []

    @cached_property
    def extractor(self) -> SiteExtractor:
        return SiteExtractor(self._run.site, self._run.model(), self._run.home.root)

    @cached_property
    def _changes(self) -> dict[str, str]:
        return dict(self._db.execute(f"SELECT page, change FROM {_STORED}").fetchall())

    @cached_property
    def _changed(self) -> list[str]:
        changed = (page for page, change in self._changes.items() if change in ("changed", "moved"))
        return spread(changed)[: 20 * _CHANGED_PAGES]

    @cached_property
    def _captions(self) -> Captions:
        return Captions([shown.view for shown in self.sample([])])

    @cached_property
    def _published_pages(self) -> list[str]:
        hide_lost_blobs(self._db, self._run.store, self._run.site.name)
        return spread(page for (page,) in self._db.execute(f"SELECT page FROM {_PUBLISHED}").fetchall())

    def page_named(self, given: str) -> str:
        """The page's name in the KB, from that name, its URL or an end of it that no other page has."""
        if given in self._changes:
            return given
        wanted = given.strip().replace("\\", "/").removeprefix("./").rstrip("/")
        found = [name for name in self._changes if f"/{name.rstrip('/')}".endswith(f"/{wanted.lstrip('/')}")]
        found = found or [name for name in self._changes if wanted.endswith(f"/{name}")]
        if len(found) == 1:
            return found[0]
        close = found[:3] or get_close_matches(given, list(self._changes)[:20_000], n=3) or list(self._changes)[:3]
        raise InputError(f"{self._run.site.name} has no one stored page {given}. Its pages include {', '.join(close)}.")

    def sample(self, first: Sequence[str]) -> list[ShownPage]:
        """These pages, then others. Half of those come from the same parts of the site, if it has enough."""
        folders = set(map(_folder, first))
        names = spread(self._changes)
        others = alternate({name for name in names if _folder(name) in folders}, names)
        return self._shown([*first, *others[:_SAMPLE_PAGES]], len(first) + _FEWEST_PAGES)

    def pages_beyond(self, sample: Sequence[ShownPage]) -> list[ShownPage]:
        """A few more, which have the run's commonest fields that the sample lacks."""
        if not self._run.record.ran("extract"):
            return []
        with self._run.read("extract") as db:
            rows = db.execute(_PAGES_BEYOND, [[own.page.name for own in sample]]).fetchall()
        return self._shown(list(dict.fromkeys(page for (page,) in rows))[: _SAMPLE_PAGES // 2], _FEWEST_PAGES)

    def readings(self, name: str, pointer: Pointer, at: int | None = None) -> tuple[list[ShownPage], list[Reading]]:
        """The sample, and the slots that the examples may mean in it. There is one at least.

        `at` counts the elements of the first example's page up to the one that was clicked.
        """
        given = {self.page_named(page): shown for page, shown in pointer.examples.items()}
        sample = self.sample(list(given))
        positions = {shown.page.name: n for n, shown in enumerate(sample)}
        examples: list[Example] = []
        for page, shown in given.items():
            if page not in positions:
                raise InputError(f"{page} is too large to be read. Take the example from another page.")
            for value in values_of(shown):
                _require_shown(sample[positions[page]], value, pointer.attribute)
            elements = sample[positions[page]].page.root.iter()
            clicked = None if at is None or examples else next(islice(elements, at, None), None)
            examples.append(Example(positions[page], values_of(shown), _is_list(pointer), name, clicked))
        readings = ExampleReader(sample).readings(examples, pointer.attribute)
        if not readings or not readings[0].agreed:
            raise InputError("The examples are on their pages, but not in one slot. Give a CSS selector instead.")
        return sample, readings

    def group(self, pointer: Pointer) -> tuple[list[ShownPage], TaughtGroup]:
        """The sample, and the rules for the rows that are like the example."""
        [(given, cells)] = pointer.rows.items()
        sample = self.sample([page := self.page_named(given)])
        if not sample or sample[0].page.name != page:
            raise InputError(f"{page} is too large to be read. Take the example from another page.")
        for value in cells.values():
            _require_shown(sample[0], value, None)
        if not _gives(group := learn_group(sample, cells), sample[0], cells):
            raise InputError(f"The cells are on {page}, but not in one row. Give texts of one row, card or list item.")
        return sample, group

    def teach(self, pointers: Mapping[str, Pointer]) -> dict[str, dict[str, Any]]:
        """What a `Corrector` takes. A field whose example is at fault is left out of this run, with a notice."""
        stored = self._run.base.taught if self._run.base else {}
        taught: dict[str, dict[str, Any]] = {}
        for name, pointer in pointers.items():
            entry, before = {"pointer": pointer.model_dump(mode="json", exclude_defaults=True)}, stored.get(name)
            if pointer.selector:
                taught[name] = entry
            elif pointer.rows or pointer.label:
                known = before if before and before["pointer"] == entry["pointer"] and before["rules"] else None
                taught[name] = entry | (self._group if pointer.rows else self._label)(name, pointer, known)
            elif before and before["pointer"] == entry["pointer"] and before.get("rules") != []:
                taught[name] = before | ({} if "rules" in before else self._learned_again(name, pointer))
                if (rule := TaughtRule.stored_in(taught[name])).fields:
                    taught[name] |= self._found_again(name, pointer, rule).as_stored()
            else:
                taught[name] = entry | self._learned(name, self.brought_up_to_date(name, pointer))
            self.notices += [doubt] if (doubt := taught[name].get("doubt")) else []
        return taught

    def _group(self, name: str, pointer: Pointer, known: Mapping[str, Any] | None) -> dict[str, Any]:
        if known:
            return self._group_found_again(name, TaughtGroup.stored_in(known)).as_stored()
        try:
            return self.group(pointer)[1].as_stored()
        except InputError as error:
            return TaughtGroup().as_stored() | {
                "doubt": f"{title_of(name)} could not be taught, and is left out. {error}"
            }

    def _label(self, name: str, pointer: Pointer, known: Mapping[str, Any] | None) -> dict[str, Any]:
        """Where the rules now miss a changed page's published values, the label is looked for on those pages."""
        label = pointer.label or ""
        if not known:
            learned = learn_label(self._captions, label, pointer.split)
            doubt = f'{title_of(name)} is left out, as no page that was tried shows a value under "{label}".'
            return learned.as_stored() | ({} if learned.rules else {"doubt": doubt})
        rule, changed = TaughtLabel.stored_in(known), list(self._published(name, self._changed))
        missed = [own.view for own in self._shown(changed[:_CHANGED_PAGES], _FEWEST_PAGES) if not rule.hits(own.view)]
        if moved := learn_label(Captions(missed), label, pointer.split).rules:
            self.notices.append(f"{title_of(name)} has moved, and was found again by its label.")
        return TaughtLabel([*rule.rules[-_MOST_FIELDS:], *moved] if moved else rule.rules).as_stored()

    def _group_found_again(self, name: str, group: TaughtGroup) -> TaughtGroup:
        """Where the rules now miss a changed page's rows, one that was published there is the example."""
        rows = dict(self._db.execute(_FIRST_ROWS, [name, self._changed]).fetchall())
        sample = self._shown(list(rows)[:_CHANGED_PAGES], _FEWEST_PAGES)
        missed = [shown for shown in sample if not group.rows(shown.view)]
        for at, shown in enumerate(missed[:_FEWEST_PAGES]):
            moved = learn_group([*missed[at:], *missed[:at]], dict(rows[shown.page.name]))
            agreed = sum(_gives(moved, own, dict(rows[own.page.name])) for own in missed)
            if agreed >= max(min(2, len(self._changes)), len(missed) / 2):
                self.notices.append(f"{title_of(name)} has moved, and was found again on {count(agreed, 'page')}.")
                return TaughtGroup([*group.rules[-_MOST_FIELDS:], *moved.rules])
        return group

    def brought_up_to_date(self, name: str, pointer: Pointer) -> Pointer:
        """The page of an example from an earlier day may show another value by now: the published one."""
        before = self._run.base.taught.get(name, {}) if self._run.base else {}
        old = Pointer(**before["pointer"]).examples if before and before.get("rules") != [] else {}
        examples = dict(pointer.examples)
        for page in [page for page, shown in examples.items() if old.get(page) == shown]:
            shown = examples.pop(page)
            with suppress(InputError):
                for values in self._published(name, [self.page_named(page)]).values():
                    is_still_shown = set(map(shown_key, values_of(shown))) <= set(map(shown_key, values))
                    examples[page] = shown if is_still_shown else values[0] if isinstance(shown, str) else tuple(values)
        return pointer.model_copy(update={"examples": examples or pointer.examples})

    def _learned(self, name: str, pointer: Pointer) -> dict[str, Any]:
        """The field's `rules`, and any `doubt` about them, which every run repeats."""
        try:
            sample, (best, *others) = self.readings(name, pointer)
        except InputError as error:
            return {"rules": [], "doubt": f"{title_of(name)} could not be taught, and is left out. {error}"}
        if best.agreed < len(pointer.examples):
            self.notices.append(f"{title_of(name)} fits only {best.agreed} of its examples: they are in other slots.")
        if not (others and (differing := best.differs_on(others[0]))):
            return best.rule.as_stored()
        page, is_tied = sample[differing[0][0]].page.name, _is_tied(best, *others)
        mine, theirs = (reading.hits[differing[0]][0].value for reading in (best, others[0]))
        outcome = (
            f', and is left out. On {page} it could be "{mine}" or "{theirs}"'
            if is_tied
            else f'. On {page} it is read as "{mine}", not as the less likely "{theirs}"'
        )
        doubt = f"{title_of(name)} could mean two slots{outcome}. Add the right value of that page as a second example."
        return ({"rules": []} if is_tied else best.rule.as_stored()) | {"doubt": doubt}

    def _learned_again(self, name: str, pointer: Pointer) -> dict[str, Any]:
        """For a published field without rules. Where that fails it stays so, and the gates count its loss."""
        # No fact says that its subject was taught, so only the examples' pages tell.
        if name != SUBJECT and (rule := self._from_published(name, pointer)):
            return rule.as_stored()
        learned = self._learned(name, self.brought_up_to_date(name, pointer))
        self.notices += [] if learned["rules"] else [learned["doubt"]]
        return learned if learned["rules"] else {}

    def _from_published(self, name: str, pointer: Pointer) -> TaughtRule | None:
        """The field's values are the examples, on the pages as they were published."""
        names = self._published_pages
        published = self._published(name, names)
        # The pages that gave no value keep the rule from reaching further than it did.
        empty = [page for page in names if page not in published][: _SAMPLE_PAGES // 4]
        sample = self._shown([*list(published)[:_SAMPLE_PAGES], *empty], _FEWEST_PAGES, _PUBLISHED)
        examples = [_example(n, published.get(own.page.name, []), name, pointer) for n, own in enumerate(sample)]
        readings = ExampleReader(sample).readings(examples, pointer.attribute)
        agreed, wanted = readings[0].agreed if readings else 0, sum(bool(example.values) for example in examples)
        if 2 * agreed <= wanted or _is_tied(*readings):
            return None
        if agreed < wanted:
            self.notices.append(
                f"{title_of(name)} was learned again, and keeps its value on {agreed} of {wanted} pages."
            )
        return readings[0].rule

    def _found_again(self, name: str, pointer: Pointer, rule: TaughtRule) -> TaughtRule:
        """Where the rule now misses the published values of changed pages, those values are the examples."""
        published = self._published(name, self._changed)
        sample, missed = self._shown(list(published)[:_CHANGED_PAGES], _FEWEST_PAGES), []
        for position, shown in enumerate(sample):
            values, found = published[shown.page.name], {v.text for own in rule.values(shown).values() for v in own}
            # Another value in the same slot is the site's own change, unless the template has changed too.
            if not found or (self._run.record.ran("train") and found.isdisjoint(values)):
                missed.append(_example(position, values, name, pointer))
        readings = ExampleReader(sample).readings(missed, pointer.attribute) if missed else []
        if not readings or _is_tied(*readings):
            return rule
        agreed, moved = readings[0].agreed, readings[0].rule
        is_varied = len({example.values[0] for example in missed}) > 1 or len(missed) == len(sample)
        fits = agreed >= max(min(2, len(self._changes)), len(missed) / 2) and is_varied
        if not fits or moved.fields[0].cut.looks != rule.fields[0].cut.looks:
            return rule
        self.notices.append(f"{title_of(name)} has moved, and was found again on {count(agreed, 'page')}.")
        earlier = [TaughtRule([field], rule.scope) for field in rule.fields if rule.scope == moved.scope]
        sound = [own.fields[0] for own in earlier if not any(own.values(sample[e.page]) for e in missed)]
        return TaughtRule([*sound[-_MOST_FIELDS:], *moved.fields], moved.scope)

    def _published(self, name: str, pages: Sequence[str]) -> Mapping[str, list[str]]:
        basis = "label" if (pointer := self._run.site.fields.get(name)) and pointer.label else "taught"
        column, which = (
            ("subject", "$name = ''") if name == SUBJECT else ("object", f"basis = '{basis}' AND label = $name")
        )
        query = f"""SELECT page, {column} FROM old_spans WHERE until IS NULL AND {which}
            AND page IN (SELECT unnest($pages::VARCHAR[])) GROUP BY ALL ORDER BY min(position)"""
        found = defaultdict(list)
        for page, value in self._db.execute(query, {"name": name, "pages": pages}).fetchall():
            found[page].append(value)
        return {page: found[page] for page in pages if page in found}

    def _shown(self, names: Iterable[str], fewest: int, pages: str = _STORED) -> list[ShownPage]:
        names = list(dict.fromkeys(names))
        rows = dicts(self._db, f"FROM {pages} WHERE page IN (SELECT unnest(?::VARCHAR[]))", [names])
        stored, size = {row["page"]: row for row in rows}, 0
        sample: list[ShownPage] = []
        for name in names:
            size += stored[name]["size"]
            if size > _SAMPLE_BYTES and len(sample) >= fewest:
                break
            with suppress(UnreadablePageError):
                if (key := (name, stored[name]["snapshot"])) not in self._pages:
                    page = self._run.packs.page(stored[name])
                    kind, facts, _ = self.extractor.learned(page)
                    self._pages[key] = ShownPage(page, facts, kind)
                sample.append(self._pages[key])
        return sample


def _gives(group: TaughtGroup, page: ShownPage, cells: Mapping[str, str]) -> bool:
    wanted = {(name, shown_key(text)) for name, text in cells.items()}
    rows = group.rows(page.view)
    return any(wanted <= {(hit.predicate.name, shown_key(hit.value.text)) for hit in row.hits} for row in rows)


def _is_list(pointer: Pointer) -> bool:
    return not all(isinstance(shown, str) for shown in pointer.examples.values())


def _example(position: int, published: Sequence[str], name: str, pointer: Pointer) -> Example:
    return Example(position, published if _is_list(pointer) else published[:1], _is_list(pointer), name)


def _is_tied(best: Reading, *others: Reading) -> bool:
    return any(best.merit - other.merit < _TIED for other in others)


def _require_shown(shown: ShownPage, value: str, attribute: str | None) -> None:
    if not find_spots(shown, value, attribute):
        close = " or ".join(f'"{text}"' for text in similar_texts(shown, value))
        hint = f"Did you mean {close}?" if close and not attribute else "Copy the value as the stored page has it."
        raise InputError(f'"{value}" is not on {shown.page.name}{f" in a {attribute}" if attribute else ""}. {hint}')


def _folder(page: str) -> str:
    return urlsplit(page).path.lstrip("/").rpartition("/")[0].partition("/")[0]
