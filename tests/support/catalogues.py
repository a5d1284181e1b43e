"""Publishes facts that a test spells out, through the real merge into the store and the KB, with no extraction."""

from itertools import count

import pyarrow as pa
import pyarrow.parquet as pq

from openceres.kb.publishing import Release, build_version
from openceres.kb.reading import update_kb
from openceres.page.relations import standard_relation
from openceres.page.terms import read_term
from openceres.page.values import read_typed
from openceres.pipeline.extraction import fact_id
from openceres.site.file import make_site
from openceres.store.base import utc_now
from openceres.store.database import connect, insert_arrow, run_script, schema_of
from openceres.store.version_views import view_version
from openceres.store.versions import current_version

# Empty tables in the form that the merge takes.
_SEEN = """
CREATE TEMP TABLE seen_facts AS SELECT * EXCLUDE (since, last_seen, until, first_seen, is_latest) FROM old_spans;
CREATE TEMP TABLE seen_pages AS SELECT * EXCLUDE (visits) FROM old_pages;
ALTER TABLE old_blobs RENAME TO seen_blobs;
DROP TABLE old_spans;
DROP TABLE old_pages;
"""


def publish(home, site, pages, addresses=None, types=None, **settings):
    """`pages` are all of the site's. Each is a subject with its values by label, or a list of those for a listing."""
    home.store.prepare_to_write()
    current, now = current_version(home.store, site), utc_now()
    with home.scratch() as folder, connect(folder / "publish.duckdb") as db:
        run_script(db, "stages/publish")
        view_version(db, home.store, None)
        db.execute(_SEEN)
        known = pq.read_table(current.file(home.store, "pages"))["page"].to_pylist() if current else []
        states = [{"page": page, "snapshot": page, "seen_at": now, "decided_at": now} for page in pages]
        states = [state | {"addresses": (addresses or {}).get(state["page"])} for state in states]
        states += [{"page": page, "decided_at": now} for page in known if page not in pages]
        for table, rows in (("seen_pages", states), ("seen_facts", list(_facts(site, pages, types or {})))):
            insert_arrow(db, table, pa.Table.from_pylist(rows, schema_of(db, table)))
        linking = make_site(site, {"source": "pages", **settings}).linking
        release = Release(site, f"run-{now}", "", "auto full", None, None, len(pages), linking=linking)
        version = build_version(home, db, current, release)
    assert version.claim(home.store)
    update_kb(home, version)
    return version


def _facts(site, pages, types):
    """A label may stand in a section, as in `Package > Weight`. One with a list of dicts heads records."""
    for page, content in pages.items():
        seen, records = [], count(1)
        for item, (subject, values) in enumerate(content, 1) if isinstance(content, list) else [(None, content)]:
            for section, label, value, record, name in _values(values, records):
                identity = (subject, label, value, *filter(None, [name]))
                term = read_term(value)
                yield {
                    "id": fact_id(site, page, identity, seen.count(identity)),
                    **{"page": page, "position": len(seen), "item": item, "basis": "label", "confidence": 1},
                    **{"subject": subject, "predicate": label, "object": value, "section": section},
                    **{"record": record, "record_name": name, "term": term and term.name},
                    "page_type": types.get(page, "product listing" if item else "product"),
                    "relation": "sameAs" if label == "sameAs" else standard_relation(label),
                    **read_typed(value, "en")._asdict(),
                }
                seen.append(identity)


def _values(values, records):
    for path, objects in values.items():
        *section, label = path.split(" > ")
        for value in [objects] if isinstance(objects, str) else objects:
            if isinstance(value, dict):
                record, name = next(records), next(iter(value.values()))
                yield from (([label], column, cell, record, name) for column, cell in value.items())
            else:
                yield section, label, value, None, None


def _players():
    """Two sites on five players. They spell names, labels and units differently, and disagree on one club."""
    league, wiki = {}, {}
    for n, name in enumerate(
        ["Tove Aldan", "Bram Korrin", "Inés Orrick", "Mei Quill", "Farid Abelow", "Oskar Thessaly"]
    ):
        club, role = ["Gulls", "Terns", "Wrens", "Plovers", "Swifts", "Larks"][n], ["Guard", "Centre", "Wing"][n % 3]
        league[f"l{n}"] = (
            f"{name} #{n + 3} SG",
            {"Birth date": f"199{n}-01-2{n}", "Weight": f"{200 + 10 * n} lbs", "Club": club, "Role": role}
            | {"Rank": str(n + 1), "Captain": "Yes" if n else "No"},
        )
        # The last is a namesake, born in another year.
        wiki[f"w{n}"] = (
            name.replace("é", "e") + (" (athlete)" if n == 3 else ""),
            {
                "Born": f"January 2{n}, {1990 + n if n < 5 else 1950}",
                "Listed weight": f"{(200 + 10 * n) * 0.4536:.0f} kg",
            }
            | {
                "Plays for": club if n else "Herons",
                "Roles": role,
                "Rank": str(n + 20),
                "Married": "Yes" if n else "No",
            },
        )
    wiki["w5"][1].update({"Plays for": "Owls", "Listed weight": "70 kg"})
    return league, wiki


LEAGUE, WIKI = _players()
