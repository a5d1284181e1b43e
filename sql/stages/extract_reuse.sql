-- Takes over the facts of the pages that are unchanged and were extracted with the same models and rules.

INSERT INTO pages
SELECT page, kind, model, recipe, true, old.addresses
FROM crawl.pages
LEFT JOIN (SELECT page, addresses FROM old_pages) AS old USING (page)
WHERE change = 'unchanged' AND NOT getvariable('reextract') AND (
    recipe = getvariable('recipe')
    OR (recipe = getvariable('recipe') || ' without copies' AND NOT EXISTS (FROM crawl.left_out WHERE outcome = 'gone'))
);

INSERT INTO facts BY NAME
SELECT * EXCLUDE (since, last_seen, until, first_seen, is_latest)
FROM old_spans
SEMI JOIN pages USING (page)
WHERE until IS NULL;
