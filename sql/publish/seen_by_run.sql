-- What a run saw, from its crawl and extract files, in the form that merge.sql takes.
-- Absent pages are noted so that a later replay knows when their facts end.

CREATE TEMP VIEW seen_facts AS FROM with_record_names('extract.facts');
CREATE TEMP VIEW seen_blobs AS FROM crawl.blobs;

CREATE TEMP VIEW seen_pages AS
SELECT
    fetched.* EXCLUDE (change, kind, model, recipe, addresses), done.kind, done.model, done.recipe, done.addresses,
    done.lacks_cards,
    CASE WHEN replayed_to IS NULL THEN began_at ELSE fetched.seen_at END AS decided_at
FROM crawl.pages AS fetched
JOIN extract.pages AS done USING (page)
CROSS JOIN crawl.about
UNION ALL BY NAME
SELECT page, coalesce(replayed_to, began_at) AS decided_at
FROM (SELECT page FROM crawl.left_out WHERE outcome = 'gone' UNION ALL FROM crawl.absent)
CROSS JOIN crawl.about;
