-- Writes the entities in `clustered` and the relations in `named` into the facts, where they are new.

CREATE TEMP TABLE moved AS
SELECT thing, clustered.entity FROM clustered JOIN linking.things USING (thing) WHERE clustered.entity <> things.entity;

UPDATE linking.things SET entity = moved.entity FROM moved WHERE things.thing = moved.thing;

CREATE TEMP TABLE moved_places AS
WITH to_write AS (SELECT thing, entity FROM linking.things SEMI JOIN new_sites USING (site) UNION FROM moved)
FROM linking.places JOIN to_write USING (thing);

UPDATE triples SET entity = moved.entity
FROM moved_places AS moved
WHERE triples.site = moved.site AND triples.page = moved.page AND triples.subject = moved.subject
    AND triples.item IS NOT DISTINCT FROM moved.item;

UPDATE records SET entity = moved.entity
FROM moved_places AS moved
WHERE records.site = moved.site AND records.page = moved.page AND records.subject = moved.subject
    AND records.item IS NOT DISTINCT FROM moved.item;

CREATE TEMP TABLE renamed AS
SELECT site, predicate, named.relation
FROM linking.predicates
LEFT JOIN named USING (site, predicate)
WHERE named.relation IS DISTINCT FROM shared_relation;

UPDATE linking.predicates SET shared_relation = renamed.relation
FROM renamed
WHERE predicates.site = renamed.site AND predicates.predicate = renamed.predicate;

UPDATE triples SET relation = renamed.relation
FROM renamed
WHERE triples.site = renamed.site AND triples.predicate = renamed.predicate;
