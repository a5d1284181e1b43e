-- Sets this run's values beside the published ones, for the gate. It follows extract_baseline.sql.
--
-- A thing is what a value describes: a page's topic, an item or a record. An item is known by its name and a record by
-- its first cell with a letter, so a new order changes neither. A slot is one thing's values under one label.

CREATE TEMP MACRO with_things(given) AS TABLE
SELECT
    * EXCLUDE (record_name),
    CASE WHEN record IS NOT NULL THEN 'record' WHEN item IS NOT NULL THEN 'item' ELSE 'page' END AS scope,
    hash(scope, CASE scope WHEN 'record' THEN concat(page, chr(31), record_name) WHEN 'item' THEN subject ELSE page END) AS thing,
    CASE
        WHEN date IS NOT NULL THEN 'date'
        WHEN number IS NOT NULL THEN concat_ws(' in ', 'number', regexp_replace(unit, '(..)s$', '\1'))
        ELSE 'text'
    END AS type
FROM with_record_names(given);

-- The new text adds to the old one, shortens it, or respells it.
CREATE TEMP MACRO is_edit(old, new) AS
contains(lower(new), lower(old)) OR contains(lower(old), lower(new)) OR jaro_similarity(lower(old), lower(new)) >= 0.85;

CREATE TEMP VIEW parsed_then AS
SELECT page, position, item, record, subject, label, object, number, unit, date
FROM published WHERE page IN (SELECT page FROM pages WHERE NOT reused);

CREATE TEMP VIEW parsed_now AS
SELECT page, position, item, record, subject, label, object, number, unit, date
FROM facts WHERE page IN (SELECT page FROM pages WHERE NOT reused);

CREATE TEMP TABLE lost AS
FROM with_things('parsed_then') ANTI JOIN with_things('parsed_now') USING (thing, label, object);

CREATE TEMP TABLE gained AS
FROM with_things('parsed_now') ANTI JOIN with_things('parsed_then') USING (thing, label, object);

-- What each common predicate that gained a value was like. Most pages of a site may be of other templates.
CREATE TEMP TABLE profiles AS
WITH earlier AS (
    FROM with_things('published') SEMI JOIN gained USING (scope, label)
),
ages AS (
    SELECT thing, min(since) AS first_seen FROM with_things('published') GROUP BY thing
),
types AS (
    SELECT scope, label, type, count(*) / sum(count(*)) OVER (PARTITION BY scope, label) AS share
    FROM earlier GROUP BY scope, label, type
),
spread AS (
    SELECT scope, label, count(*) / sum(things) AS variety, max(things) AS commonest, count(*) AS choices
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
            AND bool_or(is_money(unit) OR number <> floor(number)) AS is_amount,
        count(*) FILTER (number <= 0) AS zeros,
        -- A value that is younger than its thing has changed before, as a stock or a status does and a brand does not.
        count(*) FILTER (since > first_seen) <= 0.1 * count(*) AS is_settled
    FROM earlier
    JOIN ages USING (thing)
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
    lost.type AS old_type, lost.subject AS old_subject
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

-- Who had the values that are now coming or going.
CREATE TEMP TABLE holders AS
SELECT scope, label, object, count(DISTINCT thing) AS things, min(thing) AS holder, min(page) AS holder_page
FROM with_things('published')
SEMI JOIN (SELECT scope, label, unnest([object, old_object]) AS object FROM replaced) USING (scope, label, object)
GROUP BY ALL;

-- Two labels have each other's values. Counts may by chance, and so may two that choose from the same few words.
-- A price or a holder that returns to the one before trades places with it.
CREATE TEMP TABLE traded AS
WITH strangers AS (
    FROM replaced JOIN profiles USING (scope, label) ANTI JOIN holders USING (scope, label, object)
    WHERE number IS NULL OR is_amount
)
SELECT DISTINCT one.thing, one.label
FROM strangers AS one
JOIN strangers AS other ON one.thing = other.thing AND one.object = other.old_object AND one.old_object = other.object
WHERE greatest(one.variety, other.variety) >= 0.5 AND (one.is_settled OR other.is_settled)
    AND NOT (is_money(one.unit) AND is_money(other.unit));

-- A thing has a lasting text that only one other had, and two more of that one's values. Chance explains one at most.
-- Where the subject came along, the facts are right and only their page is another.
CREATE TEMP TABLE copied AS
WITH anchors AS (
    SELECT thing, label, holder, holder_page
    FROM replaced
    JOIN holders USING (scope, label, object)
    JOIN profiles USING (scope, label)
    WHERE things = 1 AND type = 'text' AND is_settled AND single_valued AND variety >= 0.5 AND subject = old_subject
),
matches AS (
    SELECT pairs.thing, holder
    FROM (SELECT DISTINCT thing, holder FROM anchors) AS pairs
    JOIN replaced USING (thing)
    JOIN with_things('published') AS theirs
        ON theirs.thing = holder AND theirs.label = replaced.label AND theirs.object = replaced.object
    GROUP BY ALL
    HAVING count(DISTINCT replaced.label) >= 3
)
SELECT thing, label, holder_page AS giver FROM anchors SEMI JOIN matches USING (thing, holder);

-- Things take one new text, and it is not just another name for a value that all of them and no others had.
CREATE TEMP TABLE merged AS
SELECT replaced.scope, replaced.label, replaced.object
FROM replaced
JOIN holders AS had ON (had.scope, had.label, had.object) = (replaced.scope, replaced.label, old_object)
WHERE type = 'text' AND NOT is_edit(old_object, replaced.object)
GROUP BY ALL
HAVING count(*) > 1 AND (count(DISTINCT old_object) > 1 OR count(*) < max(had.things));

INSERT INTO changed_values BY NAME
WITH compared AS (
    SELECT
        *,
        CASE WHEN old_number > 0 THEN number / old_number END AS ratio,
        -- A price shown beside the struck-out one has not changed its type.
        type = 'text' AND is_money(old_unit) AND contains(object, old_unit) AND regexp_matches(object, '\d')
            AS is_still_price,
        -- What one thing in fifty showed already is the site's custom, like "Sold out" for a price.
        coalesce(things, 0) < 0.02 * slots AS is_novel,
        commonest < 0.8 * slots AS is_varied
    FROM replaced
    JOIN profiles USING (scope, label)
    LEFT JOIN holders USING (scope, label, object)
)
SELECT
    scope, label, page, object, old_object, if(is_still_price, old_type, type) AS type, number, ratio,
    year(date) AS year, shifted.giver AS shifted_from, coalesce(copied.giver, swapped.giver) AS swapped_from,
    CASE
        WHEN (thing, label) IN (SELECT (thing, label) FROM traded) AND shifted.giver IS NOT NULL THEN 'traded'
        WHEN copied.giver IS NOT NULL THEN 'copied'
        -- Among several values, there is no telling which took the place of which.
        WHEN NOT single_valued THEN NULL
        WHEN shifted.giver IS NOT NULL AND is_novel AND is_varied AND NOT list_contains(types, type)
            AND NOT is_still_price THEN 'misplaced'
        WHEN is_money(old_unit) AND ratio <= 0 AND is_varied AND zeros < 0.02 * slots THEN 'zero'
        -- These are what clocks, spreadsheets and databases give for no date.
        WHEN is_novel AND date IN (
            '0001-01-01', '1753-01-01', '1899-12-30', '1900-01-01', '1969-12-31', '1970-01-01', '9999-12-31'
        ) THEN 'no_date'
        WHEN is_money(old_unit) AND is_money(unit) AND NOT list_contains(types, type) THEN 'currency'
        WHEN type = old_type AND (is_money(unit) OR is_amount)
            AND round(greatest(ratio, 1 / ratio)) IN (100, 1000) THEN 'decimal'
        WHEN type = old_type AND is_amount AND is_varied AND ratio NOT BETWEEN 1 / 25 AND 25 THEN 'leap'
        WHEN is_money(old_unit) AND type = 'text' AND NOT is_still_price AND is_novel AND is_varied THEN 'worded'
        -- A status has few values, most things share one, and a new one may turn up.
        WHEN is_novel AND is_settled AND choices >= 3 AND commonest < 2 / 3 * slots
            AND (scope, label, object) IN (SELECT (scope, label, object) FROM merged) THEN 'merged'
    END AS sign
FROM compared
LEFT JOIN shifted USING (thing, label)
LEFT JOIN swapped USING (thing, label)
LEFT JOIN copied USING (thing, label)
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
)
SELECT
    scope, label, slots, low, high, first_year, last_year, is_amount,
    -- What nearly all pages say alike may become anything, as when $4.99 for delivery becomes Free.
    CASE WHEN commonest < 0.8 * slots OR NOT single_valued THEN types END AS types,
    CASE
        -- Many counts fall to 0 when a shop sells out, but not nearly all.
        WHEN risen.things + coalesce(holders.things, 0)
            >= greatest(2 * commonest, CASE WHEN is_amount IS NOT true AND risen.is_number THEN 0.8 * slots END)
            THEN risen.object
    END AS rising_value
FROM profiles
SEMI JOIN changed_values USING (scope, label)
LEFT JOIN risen USING (scope, label)
LEFT JOIN holders USING (scope, label, object);

-- A listing may show other items every night, so an item's name is compared only where its link is the same.
CREATE TEMP MACRO subjects_of(given) AS TABLE
SELECT page, CASE WHEN item IS NULL THEN '' ELSE coalesce(object_url, object) END AS link, min(subject) AS subject
FROM query_table(given)
WHERE item IS NULL OR label IN ('url', 'purchase_link')
GROUP BY ALL
HAVING link = '' OR count(DISTINCT subject) = 1;

-- A banner or an error message gives things of different names the same one.
INSERT INTO subjects
WITH compared AS (
    SELECT page, link <> '' AS of_item, earlier.subject AS old_subject, later.subject
    FROM subjects_of('published') AS earlier
    JOIN subjects_of('facts') AS later USING (page, link)
),
banners AS (
    SELECT of_item, subject FROM compared WHERE subject <> old_subject AND NOT is_edit(old_subject, subject)
    GROUP BY ALL
    HAVING count(DISTINCT old_subject) > 1
)
SELECT
    *,
    CASE
        WHEN subject = old_subject THEN NULL
        WHEN is_edit(old_subject, subject) THEN 'edited'
        WHEN (of_item, subject) IN (SELECT (of_item, subject) FROM banners) THEN 'banner'
    END
FROM compared;
