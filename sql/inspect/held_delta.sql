-- What a run that was extracted but not published would add and retire.

WITH published AS (
    FROM old_spans
    WHERE until IS NULL
        AND page IN (SELECT page FROM extract.pages UNION SELECT page FROM crawl.left_out WHERE outcome = 'gone')
)
SELECT change, id, page, item, subject, predicate, object, confidence, count(*) OVER () AS total
FROM (
    SELECT 'added' AS change, * FROM extract.facts ANTI JOIN published USING (id)
    UNION ALL BY NAME
    SELECT 'retired' AS change, * FROM published ANTI JOIN extract.facts USING (id)
)
WHERE change = ?
ORDER BY page, position
LIMIT ? OFFSET ?;
