-- Compares the facts of `candidates`: of all that share only a name, and of a sample of each two sites' pairs, which
-- shows what their predicates have to do with each other.

CREATE OR REPLACE TEMP TABLE compared AS
SELECT *, site <> other_site AND row_number() OVER (
    PARTITION BY site, other_site ORDER BY reason = 'name', thing, other_thing
) <= 100 AS is_sampled
FROM candidates
QUALIFY reason = 'name' OR is_sampled;

CREATE OR REPLACE TEMP TABLE compared_values AS
WITH last_facts AS (
    SELECT thing, triples.site, predicate, object, number, unit, date, triples.subject, things.retired_at
    FROM triples
    JOIN linking.things ON things.site = triples.site AND things.page = triples.page
        AND things.subject = triples.subject
        AND things.item IS NOT DISTINCT FROM triples.item AND things.retired_at IS NOT DISTINCT FROM triples.retired_at
    WHERE thing IN (SELECT unnest([thing, other_thing]) FROM compared)
    QUALIFY row_number() OVER (PARTITION BY thing, predicate ORDER BY object) <= 20
),
holders AS (
    SELECT site, predicate, object, count(DISTINCT subject) AS holders
    FROM current_triples
    SEMI JOIN last_facts USING (site, predicate, object)
    GROUP BY ALL
)
SELECT
    thing, site, predicate, object, reading, coalesce(relation, '') AS relation,
    label_stem(coalesce(relation, predicate)) AS attribute,
    contains(reading.key, text_key(subject)) AND length(reading.key) < 2 * length(text_key(subject)) AS is_name,
    greatest(coalesce(holders, 0) - (retired_at IS NULL)::INTEGER, 0) AS other_holders,
    greatest(subjects - (retired_at IS NULL)::INTEGER, 0) AS other_subjects
FROM with_readings(last_facts)
JOIN linking.predicates USING (site, predicate)
LEFT JOIN holders USING (site, predicate, object);

-- The predicates of two sites that are worth comparing: those with a like label, or some value in common.
CREATE OR REPLACE TEMP TABLE likely_pairs AS
WITH labels AS (
    SELECT site, predicate, attribute, label_stem(predicate) AS stem, words_of(predicate) AS words
    FROM (SELECT DISTINCT site, predicate, attribute FROM compared_values)
),
hints AS (
    SELECT thing, predicate, coalesce(reading.date::VARCHAR, printf('%.2g', reading.amount), reading.key) AS hint
    FROM compared_values
),
hinted AS (
    SELECT DISTINCT site, a.predicate, other_site, b.predicate AS other_predicate
    FROM compared AS pair
    JOIN hints AS a ON a.thing = pair.thing
    JOIN hints AS b ON b.thing = other_thing AND b.hint = a.hint
    WHERE is_sampled
),
by_label AS (
    SELECT
        a.site, a.predicate, b.site AS other_site, b.predicate AS other_predicate,
        a.attribute = b.attribute OR a.stem = b.stem AS is_named_alike,
        is_named_alike OR list_has_any(list_filter(a.words, lambda word: length(word) > 3), b.words) AS shares_a_word
    FROM (SELECT DISTINCT site, other_site FROM compared WHERE is_sampled) AS sites
    JOIN labels AS a ON a.site = sites.site
    JOIN labels AS b ON b.site = sites.other_site
)
FROM by_label WHERE shares_a_word OR (site, predicate, other_site, other_predicate) IN (FROM hinted);

-- How often they agree, in the sample.
CREATE OR REPLACE TEMP TABLE predicate_pairs AS
WITH value_pairs AS (
    SELECT likely.*, pair.thing, other_thing, a.reading.key AS value, likeness(a.reading, b.reading) AS likeness
    FROM compared AS pair
    JOIN compared_values AS a ON a.thing = pair.thing
    JOIN likely_pairs AS likely ON likely.site = pair.site AND likely.other_site = pair.other_site
        AND likely.predicate = a.predicate
    JOIN compared_values AS b ON b.thing = other_thing AND b.predicate = other_predicate
    WHERE is_sampled
),
per_pair AS (
    -- An author's name is also in the description, so unlike labels need equal values.
    SELECT
        * EXCLUDE (value, likeness),
        min(value) FILTER (likeness = 'equal' OR (likeness = 'alike' AND shares_a_word)) AS agreed
    FROM value_pairs
    WHERE likeness IS NOT NULL
    GROUP BY ALL
),
counted AS (
    SELECT
        * EXCLUDE (thing, other_thing, agreed), count(*) AS compared, count(agreed) AS agreeing,
        count(DISTINCT agreed) AS distinct_values
    FROM per_pair
    GROUP BY ALL
)
SELECT
    *,
    -- Two columns of yes and no agree by chance, so the values must vary.
    agreeing >= 0.6 * compared
        AND distinct_values >= CASE WHEN is_named_alike THEN 1 WHEN shares_a_word THEN 2 ELSE 3 END
        AS is_match
FROM counted;

-- Two pages of a site can be compared on a predicate or a relation, and two sites on those that seem to be one.
CREATE OR REPLACE TEMP TABLE comparable AS
SELECT a.site, a.predicate, b.site AS other_site, b.predicate AS other_predicate
FROM (SELECT DISTINCT site, other_site FROM compared) AS sites
JOIN linking.predicates AS a ON a.site = sites.site
JOIN linking.predicates AS b ON b.site = other_site
    AND label_stem(coalesce(a.relation, a.predicate)) = label_stem(coalesce(b.relation, b.predicate))
UNION
SELECT site, predicate, other_site, other_predicate FROM predicate_pairs WHERE is_match OR is_named_alike;
