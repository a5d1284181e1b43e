"""An entity: what each site says of it, and why its pages were linked."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from openceres.errors import InputError
from openceres.report.paging import Row
from openceres.store.database import Connection, dicts

_MOST_VALUES = 2_000
_MOST_LINKS = 200
_READABLE = "site IN (SELECT unnest($sites::VARCHAR[]))"
_VALUES = f"""
WITH facts AS (
    SELECT *, label_stem(coalesce(relation, predicate)) AS stem, rowid AS position
    FROM triples WHERE entity = $entity AND retired_at IS NULL AND {_READABLE}
)
SELECT
    stem, object, first(coalesce(relation, predicate) ORDER BY position) AS relation,
    list(struct_pack(site, id, page, predicate, section) ORDER BY site, position)[:20] AS sources
FROM facts
GROUP BY stem, object
ORDER BY min(min(position)) OVER (PARTITION BY stem), min(position)
LIMIT {_MOST_VALUES}
"""
_CONFLICTS = f"SELECT label_stem(relation) FROM conflicts WHERE entity = $entity AND {_READABLE} AND other_{_READABLE}"
_LINKS = f"""
FROM entity_links WHERE $entity IN (entity, other_entity) AND {_READABLE} AND other_{_READABLE}
ORDER BY linked DESC, site, page, other_site, other_page LIMIT {_MOST_LINKS}
"""


@dataclass(frozen=True)
class Attribute:
    """Each of `values` has its `object`, and the facts that state it in `sources`."""

    relation: str
    values: list[Row]
    in_conflict: bool


@dataclass(frozen=True)
class Entity:
    """`links` are rows of `entity_links`, those to namesakes that stay apart included."""

    id: str
    name: str
    things: list[Row]
    attributes: list[Attribute]
    links: list[Row]


def describe_entity(kb: Connection, entity: str, may_read: Callable[[str], bool]) -> Entity:
    """Leaves out all that comes from a site that the viewer may not read."""
    things = dicts(kb, "FROM linking.things WHERE entity = ? ORDER BY retired_at NULLS FIRST, site, page", [entity])
    sites = list(filter(may_read, {thing["site"] for thing in things}))
    things = [thing for thing in things if thing["site"] in sites]
    if not things:
        raise InputError(f"There is no entity {entity}. It may have been joined to an older one: search for its name.")
    chosen = {"entity": entity, "sites": sites}
    disputed = {stem for (stem,) in kb.execute(_CONFLICTS, chosen).fetchall()}
    attributes = []
    for stem, group in groupby(dicts(kb, _VALUES, chosen), lambda value: value["stem"]):
        values = list(group)
        attributes.append(Attribute(values[0]["relation"], values, stem in disputed))
    everywhere = [site for (site,) in kb.execute("SELECT site FROM sites").fetchall() if may_read(site)]
    named = min(things, key=lambda thing: (bool(thing["retired_at"]), bool(thing["item"]), len(thing["subject"])))
    return Entity(entity, named["subject"], things, attributes, dicts(kb, _LINKS, chosen | {"sites": everywhere}))
