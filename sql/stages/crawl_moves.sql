-- Gives each page that moved the identity of its old name, and sums up the crawl. It follows crawl_compare.sql.

CREATE TEMP TABLE heirs AS
SELECT DISTINCT ON (successor) successor AS page, known.page AS old_name, known.id_name
FROM moved
JOIN known USING (page)
WHERE successor IN (SELECT page FROM pages WHERE change = 'new') AND page NOT IN (SELECT page FROM pages)
ORDER BY successor, known.page;

UPDATE pages SET change = 'moved', id_name = heirs.id_name FROM heirs WHERE pages.page = heirs.page;

DELETE FROM left_out WHERE page IN (SELECT old_name FROM heirs);

-- The pages that the operator took out of scope are not missed.
INSERT INTO about
SELECT
    getvariable('began_at'), getvariable('replayed_to'), getvariable('cut_short'),
    (SELECT count(*) FROM unnamed WHERE NOT getvariable('exhaustive')),
    getvariable('last_pages_read') - least(count(DISTINCT page), getvariable('last_pages_read'))
FROM not_read
SEMI JOIN left_out USING (page)
WHERE outcome = 'out of scope';
