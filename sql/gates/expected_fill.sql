-- A row for each thing that should have one of the predicates listed in $1, with its value if it has.
-- The things are the pages, the items or the records: whichever have the predicate on the most pages.

WITH scoped AS (
    SELECT
        page, item, record, subject,
        CASE WHEN record IS NOT NULL THEN 'record' WHEN item IS NOT NULL THEN 'item' ELSE 'page' END AS scope,
        CASE WHEN list_contains($1, predicate) THEN object END AS object
    FROM facts
),
chosen AS (
    SELECT scope FROM (SELECT scope, page FROM scoped WHERE object IS NOT NULL UNION ALL SELECT 'page', NULL)
    GROUP BY scope
    ORDER BY count(DISTINCT page) DESC, scope = 'page' DESC, scope
    LIMIT 1
),
-- A listing has a title and little else of its own, and is not expected to have more.
listings AS (
    SELECT page FROM scoped GROUP BY page HAVING count(item) > 5 * count(*) FILTER (scope = 'page')
)
SELECT page, scope, min(subject) AS subject, min(object) AS value
FROM scoped
SEMI JOIN chosen USING (scope)
GROUP BY page, scope, item, record
HAVING value IS NOT NULL OR scope <> 'page' OR page NOT IN (FROM listings)
ORDER BY page, item, record;
