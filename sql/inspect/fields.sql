-- A version's current predicates by page type, in the order of the page, with a typical spot of each.

WITH totals AS (SELECT page_type, count(DISTINCT page) AS total FROM old_spans WHERE until IS NULL GROUP BY page_type)
SELECT
    page_type,
    predicate,
    CASE WHEN item IS NOT NULL THEN 'item' WHEN record IS NOT NULL THEN 'record' ELSE 'page' END AS scope,
    mode(basis) AS basis,
    mode(label) AS label,
    mode(xpath) AS xpath,
    count(DISTINCT page) AS pages,
    total,
    list_filter(min_by(object, id, 12), lambda value, n: list_position(min_by(object, id, 12), value) = n)[:3] AS samples,
    list(DISTINCT object[:80]) FILTER (basis = 'taught') AS taught_values
FROM old_spans
JOIN totals USING (page_type)
WHERE until IS NULL
GROUP BY page_type, total, predicate, scope
ORDER BY total DESC, page_type, scope <> 'page', scope, avg(position), predicate;
