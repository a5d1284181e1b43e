-- A gate's query gives a row per measure: its name, its value (null where it does not apply), whether the default
-- limit is excused because the numbers are too small to judge, and a detail for the message. A fifth column may name
-- the predicate that the row is about.

WITH counts AS (
    SELECT
        (SELECT count(*) FROM pages) AS pages,
        (SELECT count(*) FROM left_out WHERE outcome = 'failed') AS failed,
        (SELECT max(copies) FROM (SELECT count(*) AS copies FROM pages GROUP BY snapshot)) AS copies,
        (
            SELECT format('{} {}: {}, such as {}', count(*), outcome, reason, min(page))
            FROM left_out GROUP BY outcome, reason ORDER BY outcome, count(*) DESC, reason LIMIT 1
        ) AS example,
        (
            SELECT {'pages': count(*), 'reason': reason, 'page': min(page)}
            FROM left_out WHERE outcome = 'failed' GROUP BY reason ORDER BY count(*) DESC, reason LIMIT 1
        ) AS worst,
        *
    FROM about
)
SELECT 'pages', pages, false, example FROM counts
UNION ALL
SELECT
    'failed_share', failed / nullif(pages + failed, 0), failed < 3 AND pages > 0,
    format(
        '{} {} pages {}, such as {}{}',
        if(worst.pages = pages + failed, 'all', worst.pages || ' of'),
        pages + failed,
        if(
            regexp_matches(worst.reason, '^an? '),
            'look like ' || split_part(worst.reason, ';', 1),
            format('could not be read ({})', worst.reason)
        ),
        worst.page,
        if(failed > worst.pages, format(', and {} more failed', failed - worst.pages), '')
    )
FROM counts
UNION ALL
SELECT 'same_body_share', copies / nullif(pages, 0), copies < 3, format('{} of {} pages', copies, pages) FROM counts
UNION ALL
SELECT
    'pages_ratio', (pages + unreached) / nullif(last_pages_read, 0), last_pages_read - pages - unreached < 3,
    format('{} now, {} then', pages, last_pages_read)
FROM counts;
