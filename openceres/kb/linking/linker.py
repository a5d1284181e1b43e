"""Keeps `entity` and the shared relations up to date while a draft of the KB gains and loses sites.

The result depends on the sites' current versions alone, and not on the order in which they came. So every home of a
store has the same entities, and a KB that is built again has the same as before.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from openceres.kb.linking.clusters import Pair, Thing, entities_of
from openceres.kb.linking.relations import Predicate, shared_relations
from openceres.store.database import Connection, dicts, insert, run_script, scalar, script, to_arrow

_AFFECTED_PAIRS = """
SELECT thing, other_thing, reason, verdict, score FROM linking.pairs
WHERE verdict <> 'unsure' AND thing IN (FROM affected) AND other_thing IN (FROM affected)
"""
_MATCHES = """
SELECT site, predicate, other_site, other_predicate FROM linking.matches
ORDER BY
    label_stem(predicate) <> label_stem(other_predicate), agreeing * agreeing / compared DESC,
    jaro_winkler_similarity(lower(predicate), lower(other_predicate)) DESC, site, predicate, other_site, other_predicate
"""
_PREDICATES = "SELECT site, predicate, label_stem(predicate), relation FROM linking.predicates"


@contextmanager
def linking(db: Connection) -> Iterator[None]:
    """Within this, sites are unlinked and linked. At its end, their facts and their neighbours' get entities."""
    db.execute("CREATE TEMP TABLE unsettled (thing VARCHAR); CREATE TEMP TABLE new_sites (site VARCHAR)")
    yield
    _settle(db)


def unlink_site(db: Connection, site: str) -> None:
    run_script(db, "linking/drop_site", site=site)


def link_site(db: Connection, site: str, id_name: str, settings: Mapping[str, Any]) -> None:
    """The KB has the site's facts, and the view `site_pages` its pages."""
    run_script(db, "linking/things", site=site, id_name=id_name)
    run_script(db, "page_paths")
    run_script(db, "linking/tabs")
    run_script(db, "linking/keys", key=settings.get("key", []))
    run_script(db, "linking/candidates")
    if scalar(db, "SELECT count(*) FROM candidates"):
        # These read the other sites' facts, and write little.
        db.execute("SET threads = 2")
        run_script(db, "linking/compare")
        db.execute("SET threads = 1")
        run_script(db, "linking/judge")
    groups = [(verdict, group) for verdict in ("same", "different") for group in settings.get(verdict, ())]
    rules = (
        (site, number, verdict, member["site"] or site, member["page"], member["item"])
        for number, (verdict, group) in enumerate(groups)
        for member in group
    )
    insert(db, "linking.rules", rules)


def _settle(db: Connection) -> None:
    run_script(db, "linking/unsettled")
    things = list(map(Thing._make, db.execute(script("linking/affected_things")).fetchall()))
    entities = entities_of(things, map(Pair._make, db.execute(_AFFECTED_PAIRS).fetchall()))
    matches = db.execute(_MATCHES).fetchall()
    predicates = list(map(Predicate._make, db.execute(_PREDICATES).fetchall())) if matches else []
    db.register("clustered", to_arrow(list(entities.items()), _texts("thing", "entity")))
    db.register("named", to_arrow(shared_relations(predicates, matches), _texts("site", "predicate", "relation")))
    run_script(db, "linking/assign")


def unmet_settings(kb: Connection, site: str, settings: Mapping[str, Any]) -> list[str]:
    """Notices about what the site file says of entities and the KB does not have."""
    notices = []
    keyed = "SELECT count(*) FROM linking.keys WHERE site = ? AND kind = 'key'"
    if settings.get("key") and not scalar(kb, keyed, [site]):
        notices.append(f"key: nothing in {site} has {' and '.join(settings['key'])}, so the key links nothing.")
    for rule in dicts(kb, "FROM linking.ruled_things WHERE site = ? AND thing IS NULL ORDER BY ALL", [site]):
        place = f"an item {rule['item_name']} on {rule['page']}" if rule["item_name"] else f"the page {rule['page']}"
        notices.append(f"entities.{rule['verdict']}: {rule['of_site']} has published no facts about {place}.")
    return notices


def _texts(*names: str) -> pa.Schema:
    return pa.schema((name, pa.string()) for name in names)
