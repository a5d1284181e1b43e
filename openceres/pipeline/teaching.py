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
from openceres.extract.taught.cuts import shown_key
from openceres.extract.taught.learning import Example, FieldLearner, Reading
from openceres.extract.taught.rules import FieldRule
from openceres.extract.taught.shown import ShownPage
from openceres.extract.taught.spotting import find_spots, similar_texts
from openceres.extract.template.sampling import alternate, spread
from openceres.hints.pointers import SUBJECT, Pointer, title_of, values_of
from openceres.page.tree import UnreadablePageError
from openceres.pipeline.extraction import SiteExtractor
from openceres.pipeline.run import Run
from openceres.store.database import Connection, dicts

_SAMPLE_PAGES = 40
_CHANGED_PAGES = 16
_FEWEST_PAGES = 10
_SAMPLE_BYTES = 8 * 2**20
_MOST_WAYS = 8
# Between slots this close in merit, a choice would be a guess.
_TIED = 0.075
# This run's pages, and the published ones that it did not read.
_STORED = """(
    SELECT page, url, charset, snapshot, pack, start, length, size, change FROM stored_pages
    UNION ALL
    SELECT page, old_pages.url, old_pages.charset, snapshot, pack, start, length, size, 'unchanged'
    FROM old_pages JOIN old_blobs USING (snapshot) ANTI JOIN pages USING (page)
)"""


class Tutor:
    """`db` is the run's crawl file, with the views of the base version."""

    def __init__(self, run: Run, db: Connection) -> None:
        self._run = run
        self._db = db
        self._pages: dict[str, ShownPage] = {}
        self.notices: list[str] = []

    @cached_property
    def extractor(self) -> SiteExtractor:
        return SiteExtractor(self._run.site, self._run.model(), self._run.home.root)

    @cached_property
    def _changes(self) -> dict[str, str]:
        return dict(self._db.execute(f"SELECT page, change FROM {_STORED}").fetchall())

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

    def readings(self, name: str, pointer: Pointer, at: int | None = None) -> tuple[list[ShownPage], list[Reading]]:
        """The sample, and the slots that the examples may mean in it. There is one at least.

        `at` counts the elements of the first example's page up to the one that was clicked.
        """
        given = {self.page_named(page): shown for page, shown in pointer.examples.items()}
        sample = self.sample(list(given))
        positions = {shown.page.name: n for n, shown in enumerate(sample)}
        is_list = not all(isinstance(shown, str) for shown in given.values())
        examples: list[Example] = []
        for page, shown in given.items():
            if page not in positions:
                raise InputError(f"{page} is too large to be read. Take the example from another page.")
            for value in values_of(shown):
                _require_shown(sample[positions[page]], value, pointer.attribute)
            elements = sample[positions[page]].page.root.iter()
            clicked = None if at is None or examples else next(islice(elements, at, None), None)
            examples.append(Example(positions[page], values_of(shown), is_list, name, clicked))
        readings = FieldLearner(sample).readings(examples, pointer.attribute)
        if not readings or not readings[0].agreed:
            raise InputError("The examples are on their pages, but not in one slot. Give a CSS selector instead.")
        return sample, readings

    def teach(self) -> dict[str, dict[str, Any]]:
        """What a `Corrector` takes. A field whose example is at fault is left out of this run, with a notice."""
        stored = self._run.base.taught if self._run.base else {}
        taught: dict[str, dict[str, Any]] = {}
        for name, pointer in self._run.site.pointers.items():
            entry, before = {"pointer": pointer.model_dump(mode="json", exclude_defaults=True)}, stored.get(name)
            if pointer.selector:
                taught[name] = entry
            elif before and before["pointer"] == entry["pointer"] and before["ways"]:
                taught[name] = before | {"ways": self._found_again(name, pointer, FieldRule.from_data(before["ways"]))}
            else:
                taught[name] = entry | self._learned(name, self.brought_up_to_date(name, pointer))
            self.notices += [doubt] if (doubt := taught[name].get("doubt")) else []
        return taught

    def brought_up_to_date(self, name: str, pointer: Pointer) -> Pointer:
        """The page of an example from an earlier day may show another value by now: the published one."""
        before = self._run.base.taught.get(name, {}) if self._run.base else {}
        old = Pointer(**before["pointer"]).examples if before.get("ways") else {}
        examples = dict(pointer.examples)
        for page in [page for page, shown in examples.items() if old.get(page) == shown]:
            shown = examples.pop(page)
            with suppress(InputError):
                for values in self._published(name, [self.page_named(page)]).values():
                    is_still_shown = set(map(shown_key, values_of(shown))) <= set(map(shown_key, values))
                    examples[page] = shown if is_still_shown else values[0] if isinstance(shown, str) else tuple(values)
        return pointer.model_copy(update={"examples": examples or pointer.examples})

    def _learned(self, name: str, pointer: Pointer) -> dict[str, Any]:
        """The field's `ways`, and any `doubt` about them, which every run repeats."""
        try:
            sample, (best, *others) = self.readings(name, pointer)
        except InputError as error:
            return {"ways": [], "doubt": f"{title_of(name)} could not be taught, and is left out. {error}"}
        if best.agreed < len(pointer.examples):
            self.notices.append(f"{title_of(name)} fits only {best.agreed} of its examples: they are in other slots.")
        if not (others and (differing := best.differs_on(others[0]))):
            return {"ways": best.rule.to_data()}
        page, is_tied = sample[differing[0][0]].page.name, best.merit - others[0].merit < _TIED
        mine, theirs = (reading.hits[differing[0]][0].value for reading in (best, others[0]))
        outcome = (
            f', and is left out. On {page} it could be "{mine}" or "{theirs}"'
            if is_tied
            else f'. On {page} it is read as "{mine}", not as the less likely "{theirs}"'
        )
        doubt = f"{title_of(name)} could mean two slots{outcome}. Add the right value of that page as a second example."
        return {"ways": [] if is_tied else best.rule.to_data(), "doubt": doubt}

    def _found_again(self, name: str, pointer: Pointer, rule: FieldRule) -> Any:
        """Where the rule now misses the published values of changed pages, those values are the examples."""
        changed = spread(page for page, change in self._changes.items() if change in ("changed", "moved"))
        published = self._published(name, changed[: 20 * _CHANGED_PAGES])
        sample = self._shown(list(published)[:_CHANGED_PAGES], _FEWEST_PAGES)
        is_list, was_learned = rule.ways[0].pick is None, self._run.record.ran("train")
        missed, kept = [], []
        for position, shown in enumerate(sample):
            values, hits = published[shown.page.name], [hit for own in rule.hits(shown).values() for hit in own]
            # Another value in the same slot is the site's own change, unless the template has changed too.
            if not hits or (was_learned and {hit.value for hit in hits}.isdisjoint(values)):
                missed.append(Example(position, values if is_list else values[:1], is_list, name))
            else:
                kept.append(shown)
        readings = FieldLearner(sample).readings(missed, pointer.attribute) if missed else []
        for reading in readings[:1]:
            is_varied = len({example.values[0] for example in missed}) > 1 or not kept
            fits = reading.agreed >= max(min(2, len(self._changes)), len(missed) / 2) and is_varied
            if fits and reading.rule.ways[0].style == rule.ways[0].style:
                self.notices.append(
                    f"{title_of(name)} has moved, and was found again on {count(reading.agreed, 'page')}."
                )
                sound = [way for way in rule.ways if not any(way.hits(sample[example.page]) for example in missed)]
                return FieldRule([*sound[-_MOST_WAYS:], *reading.rule.ways]).to_data()
        return rule.to_data()

    def _published(self, name: str, pages: Sequence[str]) -> Mapping[str, list[str]]:
        column, which = (
            ("subject", "$name = ''") if name == SUBJECT else ("object", "basis = 'taught' AND label = $name")
        )
        query = f"""SELECT page, {column} FROM old_spans WHERE until IS NULL AND {which}
            AND page IN (SELECT unnest($pages::VARCHAR[])) GROUP BY ALL ORDER BY min(position)"""
        found = defaultdict(list)
        for page, value in self._db.execute(query, {"name": name, "pages": pages}).fetchall():
            found[page].append(value)
        return {page: found[page] for page in pages if page in found}

    def _shown(self, names: Iterable[str], fewest: int) -> list[ShownPage]:
        names = list(dict.fromkeys(names))
        rows = dicts(self._db, f"FROM {_STORED} WHERE page IN (SELECT unnest(?::VARCHAR[]))", [names])
        stored, size = {row["page"]: row for row in rows}, 0
        sample: list[ShownPage] = []
        for name in names:
            size += stored[name]["size"]
            if size > _SAMPLE_BYTES and len(sample) >= fewest:
                break
            with suppress(UnreadablePageError):
                if name not in self._pages:
                    page = self._run.packs.page(stored[name])
                    self._pages[name] = ShownPage(page, self.extractor.learned(page)[1])
                sample.append(self._pages[name])
        return sample


def _require_shown(shown: ShownPage, value: str, attribute: str | None) -> None:
    if not find_spots(shown, value, attribute):
        close = " or ".join(f'"{text}"' for text in similar_texts(shown, value))
        hint = f"Did you mean {close}?" if close and not attribute else "Copy the value as the stored page has it."
        raise InputError(f'"{value}" is not on {shown.page.name}{f" in a {attribute}" if attribute else ""}. {hint}')


def _folder(page: str) -> str:
    return urlsplit(page).path.lstrip("/").rpartition("/")[0].partition("/")[0]
