-- The extract gate's measure for each predicate that at least half of the compared pages had.

WITH fill AS (
    SELECT label, count(DISTINCT page) AS pages_then, count(DISTINCT page) FILTER (filled) AS pages_now
    FROM baseline
    GROUP BY label
    HAVING 2 * pages_then >= (SELECT count(DISTINCT page) FROM baseline)
)
SELECT
    'fill_drop', 1 - pages_now / pages_then, pages_then - pages_now BETWEEN 1 AND 3,
    format('"{}" is on {} pages, and was on {}', label, pages_now, pages_then), label
FROM fill
ORDER BY label;
