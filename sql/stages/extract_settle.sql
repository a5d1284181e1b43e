-- Settles each fact's relation and typed reading from the evidence of its whole slot: a predicate over all the site's
-- pages. Only the variable `standard` lets labels, values and markup name a relation.
-- openceres/extract/typed/slots.py does the same for the library, which has no DuckDB. Change the two together.

CREATE TEMP VIEW slot_values AS
SELECT page, predicate, record IS NOT NULL AS in_record, object, unnest(evidence)
FROM (
    SELECT page, predicate, record, object, evidence FROM facts
    UNION ALL
    -- A page that this run did not read keeps its facts, and its say.
    SELECT page, predicate, record, object, evidence
    FROM old_spans
    WHERE until IS NULL AND evidence IS NOT NULL
        AND page NOT IN (SELECT page FROM pages UNION ALL SELECT page FROM crawl.left_out WHERE outcome = 'gone')
);

-- Markup names a slot whose value it repeats on most of the pages that have both.
CREATE TEMP TABLE named_by_markup AS
WITH declared AS (
    SELECT DISTINCT page, by_markup FROM slot_values WHERE by_markup IS NOT NULL
),
agreeing AS (
    SELECT predicate, by_markup, count(DISTINCT page) AS pages
    FROM slot_values
    WHERE by_markup IS NOT NULL
    GROUP BY ALL
),
chances AS (
    SELECT agreeing.*, count(DISTINCT page) AS chances
    FROM agreeing
    JOIN (SELECT page, predicate FROM slot_values WHERE NOT in_record) USING (predicate)
    JOIN declared USING (page, by_markup)
    GROUP BY ALL
)
SELECT predicate, false AS in_record, arg_max(by_markup, (pages, by_markup)) AS by_markup
FROM chances
WHERE 2 * pages > chances
GROUP BY predicate;

CREATE TEMP TABLE slots AS
WITH votes AS (
    SELECT
        predicate,
        in_record,
        CASE WHEN 2 * count(by_label) >= count(*) THEN min(by_label) END AS by_label,
        -- One run of digits in ten has a GTIN's check digit by chance.
        CASE
            WHEN count(by_value) >= 0.8 * count(*) AND min(by_value) = max(by_value)
                AND (min(by_value) <> 'gtin' OR min(object) <> max(object))
                THEN nullif(min(by_value), 'availability')
        END AS by_value,
        2 * count_if(by_value = 'availability') >= count(*) AND bool_or(is_sure_term AND by_value = 'availability')
            AS tells_stock,
        3 * count_if(term IN ('true', 'false')) >= count(*) AND bool_or(is_sure_term AND term IN ('true', 'false'))
            AS tells_truth,
        count_if(clue = 'point') > 0 AS point,
        count_if(clue = 'comma') > 0 AS comma,
        count_if(clue = 'day_first') > 0 AS day_first,
        count_if(clue = 'month_first') > 0 AS month_first,
        count_if(clue = 'padded') > 0 OR 3 * count_if(clue = 'code') > count(number) AS holds_codes,
        -- Identifiers are about equally long, and counts are not.
        max(length(object)) FILTER (clue = 'digits') - min(length(object)) FILTER (clue = 'digits' AND number > 0) >= 2
            AS holds_counts,
        bool_or(regexp_matches(object, '/|\bper\b')) AS is_per_measure
    FROM slot_values
    GROUP BY ALL
)
SELECT *, coalesce(by_markup, by_label, by_value, CASE WHEN tells_stock THEN 'availability' END) AS meaning
FROM votes
LEFT JOIN named_by_markup USING (predicate, in_record);

-- The price of one piece is the price, where the site shows no other.
UPDATE slots SET meaning = 'price'
WHERE meaning = 'unitPrice' AND NOT is_per_measure
    AND NOT EXISTS (FROM slots AS other WHERE other.meaning = 'price' AND other.in_record = slots.in_record);

CREATE TEMP TABLE corrections AS
WITH settled AS (
    SELECT
        facts.rowid AS row,
        (facts.relation, facts.number, facts.unit, facts.date, facts.term) AS before,
        coalesce(evidence.relation, CASE WHEN getvariable('standard') THEN meaning END) AS new_relation,
        CASE
            WHEN list_contains(getvariable('identifiers'), meaning) THEN NULL
            WHEN holds_codes AND evidence.clue IN ('digits', 'token') THEN NULL
            WHEN holds_counts AND evidence.clue = 'digits' THEN coalesce(evidence.number, try_cast(object AS DOUBLE))
            WHEN evidence.numbers IS NULL THEN evidence.number
            WHEN point AND comma THEN NULL
            WHEN point THEN evidence.numbers[1]
            WHEN comma THEN evidence.numbers[2]
            ELSE evidence.number
        END AS new_number,
        CASE WHEN new_number IS NOT NULL THEN evidence.unit END AS new_unit,
        CASE
            WHEN evidence.dates IS NULL THEN evidence.date
            WHEN day_first AND month_first THEN NULL
            WHEN day_first THEN evidence.dates[1]
            WHEN month_first THEN evidence.dates[2]
            ELSE evidence.date
        END AS new_date,
        CASE
            WHEN 'availability' IN (evidence.relation, meaning)
                THEN CASE evidence.term WHEN 'true' THEN 'InStock' WHEN 'false' THEN 'OutOfStock' ELSE evidence.term END
            WHEN evidence.term IN ('true', 'false') AND tells_truth THEN evidence.term
        END AS new_term
    FROM facts
    JOIN slots ON slots.predicate = facts.predicate AND in_record = (record IS NOT NULL)
)
SELECT * EXCLUDE (before)
FROM settled
WHERE before IS DISTINCT FROM (new_relation, new_number, new_unit, new_date, new_term);

UPDATE facts
SET relation = new_relation, number = new_number, unit = new_unit, date = new_date, term = new_term
FROM corrections
WHERE facts.rowid = corrections.row;
