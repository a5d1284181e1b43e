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

-- How often each predicate of one site agrees with each of the other, in the sample.
CREATE OR REPLACE TEMP TABLE predicate_pairs AS
WITH per_pair AS (
    SELECT
        pair.site, a.predicate, other_site, b.predicate AS other_predicate, pair.thing, other_thing,
        min(a.reading.key) FILTER (likeness(a.reading, b.reading) = 'equal') AS equal_value,
        min(a.reading.key) FILTER (likeness(a.reading, b.reading) <> 'different') AS alike_value,
        any_value(a.attribute = b.attribute) AS is_same_attribute
    FROM compared AS pair
    JOIN compared_values AS a ON a.thing = pair.thing
    JOIN compared_values AS b ON b.thing = other_thing
    WHERE is_sampled
    GROUP BY ALL
    HAVING count(likeness(a.reading, b.reading)) > 0
),
counted AS (
    SELECT
        site, predicate, other_site, other_predicate, count(*) AS compared,
        any_value(is_same_attribute) OR label_stem(predicate) = label_stem(other_predicate) AS is_named_alike,
        is_named_alike OR list_has_any(
            list_filter(words_of(predicate), lambda word: length(word) > 3), words_of(other_predicate)
        ) AS shares_a_word,
        -- An author's name is also in the description, so other labels need equal values.
        if(shares_a_word, count(alike_value), count(equal_value)) AS agreeing,
        if(shares_a_word, count(DISTINCT alike_value), count(DISTINCT equal_value)) AS distinct_values
    FROM per_pair
    GROUP BY site, predicate, other_site, other_predicate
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
