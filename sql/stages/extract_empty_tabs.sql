-- Leaves out the pages that only repeat the page above them, as an empty list of reviews repeats its product's header.

CREATE TEMP TABLE empty_tabs AS
WITH topics AS (
    SELECT page, lower(min(subject)) AS subject, list(DISTINCT hash(object)) AS objects, hash(min(subject)) AS name
    FROM facts
    GROUP BY page
    HAVING count(item) = 0
),
named AS (
    SELECT *, count(*) OVER (PARTITION BY subject) > 1 AS is_shared FROM topics
),
below AS (
    SELECT *, unnest(paths_above(page)) AS path FROM named WHERE page IN (SELECT page FROM pages WHERE NOT reused)
),
-- Where a thing's address has no page, as with /7/change and /7/history, the fullest of its tabs stands for it.
above AS (
    SELECT *, page_path(page) AS path FROM topics
    UNION ALL
    SELECT *, paths_above(page)[1] AS path FROM topics
    WHERE regexp_matches(path, '(^|/)\d+$') AND NOT regexp_matches(page_path(page)[length(path) + 1:], '\d')
    QUALIFY row_number() OVER (PARTITION BY path ORDER BY len(objects) DESC, page) = 1
)
SELECT DISTINCT below.page
FROM below
JOIN above USING (path)
WHERE below.page <> above.page AND list_has_all(list_append(above.objects, above.name), below.objects)
    -- A page with a name of its own is another thing, however little it says.
    AND (is_shared OR contains(above.subject, trim(below.subject, '/ ')) OR ends_with(below.subject, ': ' || above.subject));

INSERT INTO second_copies SELECT DISTINCT page, subject FROM facts SEMI JOIN empty_tabs USING (page);
DELETE FROM facts WHERE page IN (FROM empty_tabs);
UPDATE pages SET lacks_cards = true, kind = 'other' WHERE page IN (FROM empty_tabs);
