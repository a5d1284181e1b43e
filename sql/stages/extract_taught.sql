-- Counts the pages on which each taught field, or the taught subject, is no longer found.

CREATE TEMP TABLE parsed AS SELECT page FROM pages WHERE NOT reused;

CREATE TEMP TABLE taught_before AS
SELECT DISTINCT if(section[1] IN (SELECT name FROM taught WHERE entry ->> 'scope' = 'group'), section[1], label) AS name, page
FROM old_spans
WHERE until IS NULL AND (
    basis = 'taught' OR (coalesce(item, record) IS NULL AND label IN (SELECT name FROM taught WHERE entry ->> 'scope' = 'label'))
);

-- An unchanged page keeps what it had.
CREATE TEMP TABLE taught_now AS
SELECT name, page FROM taught_pages
UNION
SELECT name, page FROM taught_before ANTI JOIN parsed USING (page) SEMI JOIN pages USING (page)
UNION
SELECT '', page FROM pages WHERE reused AND kind <> 'other';

-- No fact says that its subject was taught. Where it is not found, the learned one takes its place.
CREATE TEMP TABLE taught_then AS
FROM taught_before SEMI JOIN pages USING (page)
UNION
FROM taught_now WHERE name = ''
UNION
SELECT '', page FROM old_spans SEMI JOIN parsed USING (page) ANTI JOIN facts USING (page, subject)
WHERE until IS NULL AND item IS NULL;

UPDATE taught
SET pages_then = counted.pages, pages_lost = counted.lost
FROM (
    SELECT name, count(*) AS pages, count(*) FILTER (found.page IS NULL) AS lost
    FROM taught_then LEFT JOIN taught_now AS found USING (name, page)
    GROUP BY name
) AS counted
WHERE taught.name = counted.name AND NOT is_new;

-- A selector that has matched nowhere has lost every page.
UPDATE taught
SET pages_then = (SELECT count(*) FROM parsed), pages_lost = (SELECT count(*) FROM parsed)
WHERE selector IS NOT NULL AND name NOT IN (SELECT name FROM taught_pages)
    AND (is_new OR NOT EXISTS (FROM pages WHERE reused) AND name NOT IN (SELECT name FROM taught_before));
