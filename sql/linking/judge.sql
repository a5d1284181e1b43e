-- Decides which things of one name are the same, in the manner of Fellegi and Sunter. All weights are in bits.
--
-- An agreeing value counts for how rare it is in the two sites. A differing one counts for how seldom that attribute
-- differs among their other pairs, so a rank or a count of members comes to count for nothing. But all those pairs may
-- be namesakes, so a differing word, date or standard measure always counts, unless the sites word it differently.
-- Within a site nothing is learned: its namesakes are mostly different things, and any differing attribute parts them.

CREATE OR REPLACE TEMP TABLE attributes AS
WITH value_pairs AS (
    SELECT
        pair.site, pair.thing, pair.other_site, other_thing, of_one_kind, reason, a.attribute, a.predicate, a.relation,
        a.reading.key AS value, lower(a.object) AS text, lower(b.object) AS other_text,
        likeness(a.reading, b.reading) <> 'different' AS agrees, a.is_name OR b.is_name AS is_name,
        CASE
            WHEN len(a.reading.words) > 12 THEN 0
            WHEN a.reading.date IS NOT NULL OR a.object ~ '.*[^\d\s].* (1[89]|20)\d\d\b.*' THEN 5
            WHEN a.relation <> '' OR (a.reading.number IS NULL AND a.object !~ '.{0,3}\d[\d\s.,:/%+-]*') THEN 3
            ELSE 0
        END AS least_cost,
        8 * a.other_holders > a.other_subjects AND 8 * b.other_holders > b.other_subjects AS is_common,
        -- Such as an ISIN or a maker's part number.
        a.reading.number IS NULL AND a.reading.date IS NULL AND a.other_holders + b.other_holders = 0
            AND a.object ~ '[A-Z][A-Z\d./-]{7,30}' AND a.object ~ '(.*\d){3}.*' AS is_code,
        -- The values of one thing go together, so none but a code may count for much.
        least(
            -log2((a.other_holders + b.other_holders + 0.25) / (a.other_subjects + b.other_subjects + 1)),
            CASE WHEN is_code THEN 8 WHEN a.reading.date IS NULL THEN 3 WHEN a.relation = 'birthDate' THEN 6 ELSE 4 END
        ) AS rarity
    FROM compared AS pair
    JOIN compared_values AS a ON a.thing = pair.thing
    JOIN comparable ON comparable.site = pair.site AND comparable.other_site = pair.other_site
        AND comparable.predicate = a.predicate
    JOIN compared_values AS b ON b.thing = other_thing AND b.predicate = other_predicate
    -- These tell where a page stands, or when it was made.
    WHERE a.relation NOT IN ('name', 'url', 'category', 'dateModified') AND agrees IS NOT NULL
)
SELECT
    site, thing, other_site, other_thing, attribute, min(predicate) AS predicate,
    CASE
        WHEN site = other_site AND any_value(of_one_kind)
            THEN list_sort(list(DISTINCT text)) = list_sort(list(DISTINCT other_text))
        ELSE bool_or(agrees)
    END AS is_agreeing,
    coalesce(greatest(max(rarity) FILTER (agrees AND NOT is_name), 0), 0) AS support,
    arg_max(value, (rarity, value)) FILTER (agrees) AS value,
    coalesce(bool_or(is_code OR (relation = 'birthDate' AND rarity > 4)) FILTER (agrees AND NOT is_name), false) AS is_telling,
    min(least_cost) AS least_cost, bool_and(is_common) AS is_common, any_value(reason) <> 'name' AS is_identified,
    site <> other_site AND min(relation) IN (
        'price', 'listPrice', 'availability', 'ratingValue', 'ratingCount', 'reviewCount', 'sku', 'image',
        'description', 'keywords', 'sameAs'
    ) AS is_the_sites_own
FROM value_pairs
GROUP BY site, thing, other_site, other_thing, attribute;

INSERT INTO linking.pairs
WITH weighed AS (
    SELECT
        *,
        -- Before any other pair is seen, an attribute is taken to agree four times in five.
        (count_if(is_agreeing) OVER others + 1.6) / (count(*) OVER others + 1) AS steadiness,
        NOT bool_or(is_agreeing) OVER others
            AND if(is_common AND least_cost < 5, count(*) OVER others, count_if(is_identified) OVER others) > 4
            AS is_worded_differently,
        row_number() OVER (PARTITION BY thing, other_thing, value ORDER BY support DESC) > 1 AS is_repeated
    FROM attributes
    WHERE is_agreeing OR NOT is_the_sites_own
    WINDOW others AS (PARTITION BY site, other_site, attribute)
),
costed AS (
    SELECT
        *,
        CASE WHEN NOT is_agreeing THEN greatest(
            if(steadiness > 0.5, -log2(1 - steadiness), 0), if(is_worded_differently, 0, least_cost)
        ) ELSE 0 END AS cost
    FROM weighed
),
summed AS (
    SELECT
        thing, other_thing,
        sum(support) FILTER (is_agreeing AND NOT is_repeated) AS support,
        -- Figures change together from day to day. And one who has that name and birthday may have changed clubs since.
        sum(if(least_cost = 5, cost, 0)) + least(
            sum(if(least_cost = 3, cost, 0)) + least(sum(if(least_cost = 0, cost, 0)), 6),
            if(bool_or(is_telling), 2, 'infinity'::DOUBLE)
        ) AS against,
        list(predicate ORDER BY predicate) FILTER (is_agreeing) AS agreeing,
        list(predicate ORDER BY predicate) FILTER (NOT is_agreeing) AS differing
    FROM costed
    GROUP BY thing, other_thing
),
scored AS (
    SELECT
        *,
        -- A remake shares much with its original, so further agreement counts for less.
        least(coalesce(support, 0), 9 + coalesce(support, 0) / 4) - coalesce(against, 0)
            + CASE WHEN NOT is_plain THEN -2 WHEN has_long_name OR site = other_site THEN 1 ELSE 0 END AS bits
    FROM candidates
    LEFT JOIN summed USING (thing, other_thing)
)
SELECT
    site, thing, other_site, other_thing, reason, key,
    CASE
        WHEN reason <> 'name' THEN 'same'
        WHEN differing IS NOT NULL AND (site = other_site OR bits < 0) THEN 'different'
        WHEN bits >= 4 THEN 'same'
        ELSE 'unsure'
    END,
    CASE WHEN reason = 'name' AND (site <> other_site OR differing IS NULL) THEN round(bits, 1) END,
    CASE WHEN reason = 'name' THEN agreeing END,
    CASE WHEN reason = 'name' THEN differing END
FROM scored;

-- Only sites that do share things say anything about each other's predicates.
INSERT INTO linking.matches
SELECT site, predicate, other_site, other_predicate, compared, agreeing
FROM predicate_pairs
WHERE is_match AND (site, other_site) IN (SELECT (site, other_site) FROM linking.pairs WHERE verdict = 'same');

INSERT INTO unsettled SELECT unnest([thing, other_thing]) FROM candidates;
