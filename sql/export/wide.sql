-- A row per page, item or record of `facts`, and a heading per predicate.

CREATE TABLE held AS
SELECT
    * REPLACE (coalesce(array_to_string(section, ' > '), '') AS section),
    min(position) OVER (PARTITION BY subject, site, page, item, record) AS row
FROM facts;

CREATE TABLE rows AS SELECT DISTINCT row, subject, site, page, item, record FROM held;

-- A predicate is named with its section only where some row has it in two sections.
CREATE TABLE cells AS
WITH ambiguous AS (
    SELECT DISTINCT site, predicate, true AS needs_section
    FROM held
    GROUP BY row, site, predicate
    HAVING min(section) <> max(section)
)
SELECT
    row, CASE WHEN needs_section AND section <> '' THEN section || ' > ' || predicate ELSE predicate END AS heading,
    position, object, number, unit, date
FROM held
LEFT JOIN ambiguous USING (site, predicate);
