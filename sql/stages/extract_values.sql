-- Sets this run's values beside the published ones, for the gate. It follows extract_baseline.sql.
--
-- A thing is what a value describes: a page's topic, an item or a record. An item is known by its name and a record by
-- its first cell with a letter, so a new order changes neither. A slot is one thing's values under one label.

CREATE TEMP MACRO with_things(given) AS TABLE
SELECT
    page, position, label, predicate, object, number, unit, date,
    CASE WHEN record IS NOT NULL THEN 'record' WHEN item IS NOT NULL THEN 'item' ELSE 'page' END AS scope,
    hash(scope, CASE scope WHEN 'record' THEN concat(page, chr(31), name) WHEN 'item' THEN subject ELSE page END) AS thing,
    CASE
        WHEN date IS NOT NULL THEN 'date'
        WHEN number IS NOT NULL THEN concat_ws(' in ', 'number', regexp_replace(unit, '(..)s$', '\1'))
        ELSE 'text'
    END AS type
FROM with_record_names(given);

CREATE TEMP VIEW parsed_then AS FROM published WHERE page IN (SELECT page FROM pages WHERE NOT reused);
CREATE TEMP VIEW parsed_now AS FROM facts WHERE page IN (SELECT page FROM pages WHERE NOT reused);

CREATE TEMP TABLE lost AS
FROM with_things('parsed_then') ANTI JOIN with_things('parsed_now') USING (thing, label, object);

CREATE TEMP TABLE gained AS
FROM with_things('parsed_now') ANTI JOIN with_things('parsed_then') USING (thing, label, object);

-- What each common predicate that gained a value was like. Most pages of a site may be of other templates.
CREATE TEMP TABLE profiles AS
WITH earlier AS (
    FROM with_things('published') SEMI JOIN gained USING (scope, label)
),
types AS (
    SELECT scope, label, type, count(*) / sum(count(*)) OVER (PARTITION BY scope, label) AS share
    FROM earlier GROUP BY scope, label, type
),
spread AS (
    SELECT scope, label, count(*) / sum(things) AS variety, max(things) AS commonest
    FROM (SELECT scope, label, count(DISTINCT thing) AS things FROM earlier GROUP BY scope, label, object)
    GROUP BY ALL
),
totals AS (
    SELECT
        scope, label, count(DISTINCT thing) AS slots,
        count(DISTINCT (thing, object)) <= 1.1 * slots AS single_valued,
        min(number) AS low, max(number) AS high, min(year(date)) AS first_year, max(year(date)) AS last_year,
        -- Prices and sizes keep their order of magnitude. Counts, percentages and differences need not.
        quantile_disc(number, 0.05) > 0 AND mode(unit) IS DISTINCT FROM '%'
            AND bool_or(is_money(unit) OR number <> floor(number)) AS is_amount
    FROM earlier
    GROUP BY scope, label
    HAVING slots >= 50 OR 10 * count(DISTINCT page) >= (SELECT count(DISTINCT page) FROM baseline)
)
FROM totals
JOIN spread USING (scope, label)
LEFT JOIN (SELECT scope, label, list(type ORDER BY share DESC) AS types FROM types WHERE share >= 0.05 GROUP BY ALL)
    USING (scope, label);

-- A slot that only gains values has not changed: finding more is no fault.
CREATE TEMP TABLE replaced AS
SELECT DISTINCT ON (thing, label)
    gained.*, lost.object AS old_object, lost.number AS old_number, lost.unit AS old_unit, lost.date AS old_date,
    lost.type AS old_type
FROM gained
JOIN lost USING (thing, label)
ORDER BY thing, label, gained.page, gained.position, lost.position;

-- One number handed to another label is ordinary, as from Price to Was, so numbers count only in a chain.
CREATE TEMP TABLE shifted AS
WITH handed AS (
    SELECT thing, replaced.label, min(lost.label) AS giver, bool_or(replaced.type = 'text' OR replaced.type <> old_type) AS telling
    FROM replaced
    JOIN lost USING (thing, object)
    WHERE lost.label <> replaced.label
    GROUP BY thing, replaced.label
)
SELECT thing, label, giver FROM handed WHERE telling OR (thing, giver) IN (SELECT (thing, label) FROM handed);

-- Only among varied values is it no chance. Ranks trade places, and a sale takes one price down to where another was.
CREATE TEMP TABLE swapped AS
WITH directions AS (
    SELECT scope, label, abs(avg(sign(coalesce(number - old_number, date - old_date)))) > 0.6 AS one_way
    FROM replaced GROUP BY ALL
)
SELECT replaced.thing, label, min(lost.page) AS giver
FROM replaced
JOIN lost USING (scope, label, object)
JOIN profiles USING (scope, label)
JOIN directions USING (scope, label)
WHERE lost.thing <> replaced.thing AND single_valued AND variety >= 0.9 AND one_way IS NOT true
    AND (replaced.number IS NULL OR is_amount)
GROUP BY ALL;

INSERT INTO changed_values BY NAME
SELECT
    scope, label, page, object, old_object,
    -- A price shown beside the struck-out one has not changed its type.
    CASE
        WHEN type = 'text' AND is_money(old_unit) AND contains(object, old_unit) AND regexp_matches(object, '\d')
            THEN old_type
        ELSE type
    END AS type,
    number, CASE WHEN old_number > 0 THEN number / old_number END AS ratio, year(date) AS year,
    shifted.giver AS shifted_from, swapped.giver AS swapped_from
FROM replaced
SEMI JOIN profiles USING (scope, label)
LEFT JOIN shifted USING (thing, label)
LEFT JOIN swapped USING (thing, label)
UNION ALL BY NAME
SELECT scope, label, page, object FROM gained SEMI JOIN profiles USING (scope, label)
WHERE page NOT IN (SELECT page FROM old_pages WHERE snapshot IS NOT NULL);

-- One update gives every page the same date, and one sale the same percentage.
INSERT INTO changed_predicates BY NAME
WITH risen AS (
    SELECT DISTINCT ON (scope, label) scope, label, object, count(*) AS things, count(number) > 0 AS is_number
    FROM replaced WHERE date IS NULL AND unit IS DISTINCT FROM '%'
    GROUP BY scope, label, object
    ORDER BY scope, label, things DESC, object
),
held_before AS (
    SELECT scope, label, count(DISTINCT thing) AS things
    FROM with_things('published') SEMI JOIN risen USING (scope, label, object) GROUP BY ALL
)
SELECT
    scope, label, slots, low, high, first_year, last_year, is_amount,
    -- What nearly all pages say alike may become anything, as when $4.99 for delivery becomes Free.
    CASE WHEN commonest < 0.8 * slots OR NOT single_valued THEN types END AS types,
    CASE
        -- Many counts fall to 0 when a shop sells out, but not nearly all.
        WHEN risen.things + coalesce(held_before.things, 0)
            >= greatest(2 * commonest, CASE WHEN is_amount IS NOT true AND risen.is_number THEN 0.8 * slots END)
            THEN risen.object
    END AS rising_value
FROM profiles
SEMI JOIN changed_values USING (scope, label)
LEFT JOIN risen USING (scope, label)
LEFT JOIN held_before USING (scope, label);

-- A listing may show other items every night, so an item's name is compared only where its link is the same.
CREATE TEMP MACRO subjects_of(given) AS TABLE
SELECT page, CASE WHEN item IS NULL THEN '' ELSE coalesce(object_url, object) END AS link, min(subject) AS subject
FROM query_table(given)
WHERE item IS NULL OR label IN ('url', 'purchase_link')
GROUP BY ALL
HAVING link = '' OR count(DISTINCT subject) = 1;

INSERT INTO subjects
SELECT page, link <> '', earlier.subject, later.subject
FROM subjects_of('published') AS earlier
JOIN subjects_of('facts') AS later USING (page, link);
