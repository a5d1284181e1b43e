-- Takes over the facts of unchanged pages that have no recipe: the extractor that found them is gone.

CREATE OR REPLACE TEMP TABLE carried_pages AS
SELECT page, kind, addresses, lacks_cards
FROM old_pages
WHERE kind = 'detail' AND recipe IS NULL AND page IN (SELECT page FROM crawl.pages WHERE change = 'unchanged');

-- The pages count as the present model's, so that they are not tried against it as if they had changed.
INSERT INTO pages BY NAME SELECT *, getvariable('model') AS model, true AS reused FROM carried_pages;

INSERT INTO facts BY NAME
SELECT * EXCLUDE (since, last_seen, until, first_seen, is_latest)
FROM old_spans
SEMI JOIN carried_pages USING (page)
WHERE until IS NULL;
