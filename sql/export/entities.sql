-- A row per entity of `facts`, and a heading per relation or, for want of one, per label.

CREATE TABLE held AS
SELECT
    * REPLACE (
        coalesce(array_to_string(section, ' > '), '') AS section,
        -- Sites word their stock in many ways.
        if(relation = 'availability' AND term IS NOT NULL, term, object) AS object
    ),
    min(position) OVER (PARTITION BY entity) AS row
FROM facts;

CREATE TABLE rows AS
SELECT
    row, entity, arg_min(subject, (item IS NOT NULL, length(subject), position)) AS subject,
    list(DISTINCT site ORDER BY site) AS sites
FROM held
GROUP BY row, entity;

-- All values of a cell come from one page or item, so that it never mixes what two sites say. The first site wins,
-- unless another's value is a number or a date and its own is not.
CREATE TABLE cells AS
WITH ambiguous AS (
    SELECT DISTINCT site, predicate, true AS needs_section
    FROM held
    WHERE relation IS NULL
    GROUP BY site, page, item, predicate
    HAVING min(section) <> max(section) AND min(object) <> max(object)
),
named AS (
    SELECT
        *, if(needs_section AND section <> '', section || ' > ', '') || coalesce(relation, predicate) AS name,
        bool_or(number IS NOT NULL OR date IS NOT NULL) OVER source AS is_typed, min(position) OVER source AS place
    FROM held
    LEFT JOIN ambiguous USING (site, predicate)
    WINDOW source AS (PARTITION BY site, page, item, coalesce(relation, predicate))
),
headings AS (
    SELECT
        name,
        first(name) OVER (PARTITION BY label_stem(name) ORDER BY count(relation) DESC, count(*) DESC, name) AS heading
    FROM named
    GROUP BY name
),
chosen AS (
    FROM named
    JOIN headings USING (name)
    QUALIFY (site, page, item) IS NOT DISTINCT FROM arg_min((site, page, item), (NOT is_typed, item IS NOT NULL, place))
        OVER (PARTITION BY row, heading)
)
SELECT row, heading, min(position) AS position, object, first(COLUMNS(['number', 'unit', 'date']))
FROM chosen
GROUP BY row, heading, object;
