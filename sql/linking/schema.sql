-- What linking keeps in kb.duckdb, so that publishing a site compares only that site with the others.
-- The tables are internal. The views at the end are not.

CREATE SCHEMA linking;

-- A thing is a page's topic or a listing's item, current or not. `page`, `item` and `subject` tell where it last stood.
CREATE TABLE linking.things (
    site VARCHAR, thing VARCHAR, page VARCHAR, item INTEGER, subject VARCHAR, first_seen TIMESTAMP,
    retired_at TIMESTAMP, entity VARCHAR
);

-- The thing that the facts with these columns are about.
CREATE TABLE linking.places (site VARCHAR, page VARCHAR, item INTEGER, subject VARCHAR, thing VARCHAR);

-- Things with the same `kind`, `scope` and `key` are compared. `scope` is the site, for a key of that site alone.
-- Of the things of one site that share an identifier, the head stands for all. See keys.sql for `role`. A name
-- `is_plain` when it is whole, or lost only a remark of the kind that most of its site's names have.
CREATE TABLE linking.keys (
    site VARCHAR, thing VARCHAR, kind VARCHAR, scope VARCHAR, key VARCHAR, role VARCHAR, is_plain BOOLEAN,
    is_head BOOLEAN
);

-- `verdict` is same, different or unsure. It depends on the two things' sites alone.
CREATE TABLE linking.pairs (
    site VARCHAR, thing VARCHAR, other_site VARCHAR, other_thing VARCHAR, reason VARCHAR, key VARCHAR, verdict VARCHAR,
    score DOUBLE, agreeing VARCHAR[], differing VARCHAR[]
);

-- `relation` is the one that the site's own run gave. `shared_relation` is the one that linking gave, for want of that.
CREATE TABLE linking.predicates (
    site VARCHAR, predicate VARCHAR, relation VARCHAR, subjects BIGINT, shared_relation VARCHAR
);

-- Predicates of two sites whose values agree on `agreeing` of the `compared` things that the sites share.
CREATE TABLE linking.matches (
    site VARCHAR, predicate VARCHAR, other_site VARCHAR, other_predicate VARCHAR, compared BIGINT, agreeing BIGINT
);

-- A row for each member of each group under `entities:` in the file of `site`.
CREATE TABLE linking.rules (
    site VARCHAR, number INTEGER, verdict VARCHAR, of_site VARCHAR, page VARCHAR, item_name VARCHAR
);

CREATE VIEW linking.ruled_things AS
SELECT DISTINCT rules.*, places.site AS thing_site, places.thing
FROM linking.rules
LEFT JOIN site_origins AS named ON named.site = of_site
    OR (list_contains(named.former_names, of_site) AND of_site NOT IN (SELECT site FROM site_origins))
LEFT JOIN linking.places ON places.site = named.site AND places.page = rules.page
    AND CASE WHEN places.item IS NOT NULL THEN places.subject END IS NOT DISTINCT FROM item_name;

CREATE VIEW entity_links AS
SELECT
    one.entity, one.site, one.page, one.item, one.subject,
    other.entity AS other_entity, other.site AS other_site, other.page AS other_page, other.item AS other_item,
    other.subject AS other_subject,
    one.entity = other.entity AS linked, reason, key, verdict, score, agreeing, differing
FROM linking.pairs
JOIN linking.things AS one ON one.thing = pairs.thing
JOIN linking.things AS other ON other.thing = other_thing;

CREATE VIEW shared_relations AS
SELECT site, predicate, shared_relation AS relation FROM linking.predicates WHERE shared_relation IS NOT NULL;

-- Two sites are in conflict when no value of one agrees with any of the other.
CREATE VIEW conflicts AS
WITH shared AS (
    SELECT entity, site, subject, coalesce(relation, predicate) AS relation, object, number, unit, date
    FROM current_triples
    WHERE entity IN (SELECT entity FROM linking.things GROUP BY entity HAVING min(site) <> max(site))
        -- Each site has its own of these.
        AND coalesce(relation, '')
            NOT IN ('name', 'url', 'image', 'description', 'sku', 'sameAs', 'category', 'keywords')
),
read AS (SELECT *, label_stem(relation) AS stem FROM with_readings(shared))
SELECT
    a.entity, min(a.subject) AS subject, min(a.relation) AS relation,
    a.site, string_agg(DISTINCT a.object, ' | ' ORDER BY a.object) AS object,
    b.site AS other_site, string_agg(DISTINCT b.object, ' | ' ORDER BY b.object) AS other_object
FROM read AS a
JOIN read AS b ON a.entity = b.entity AND a.stem = b.stem AND a.site < b.site
GROUP BY a.entity, a.stem, a.site, b.site
HAVING bool_and(likeness(a.reading, b.reading) = 'different');
