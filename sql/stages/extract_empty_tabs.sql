-- Leaves out the pages that only repeat the page above them, as an empty list of reviews repeats its product's header.

CREATE TEMP TABLE empty_tabs AS
WITH topics AS (
    SELECT page, lower(min(subject)) AS subject, list(DISTINCT hash(object)) AS objects
    FROM facts
    GROUP BY page
    HAVING count(item) = 0
),
named AS (
    SELECT *, count(*) OVER (PARTITION BY subject) > 1 AS is_shared FROM topics
),
below AS (
    SELECT *, unnest(paths_above(page)) AS path FROM named WHERE page IN (SELECT page FROM pages WHERE NOT reused)
)
SELECT DISTINCT below.page
FROM below
JOIN topics AS above ON page_path(above.page) = path
-- A page with a name of its own is another thing, however little it says.
WHERE list_has_all(above.objects, below.objects) AND (is_shared OR contains(above.subject, trim(below.subject, '/ ')));

INSERT INTO second_copies SELECT DISTINCT page, subject FROM facts SEMI JOIN empty_tabs USING (page);
DELETE FROM facts WHERE page IN (FROM empty_tabs);
UPDATE pages SET lacks_cards = true, kind = 'other' WHERE page IN (FROM empty_tabs);
