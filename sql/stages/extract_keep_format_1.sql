-- Takes over the facts of format 1, which have no `evidence`, on unchanged detail pages.

CREATE OR REPLACE TEMP TABLE kept_pages AS
SELECT page, kind, recipe
FROM crawl.pages
WHERE change = 'unchanged' AND kind = 'detail'
    AND page IN (SELECT page FROM old_spans WHERE until IS NULL AND evidence IS NULL);

-- The pages count as the present model's, so that they are not tried against it as if they had changed.
INSERT INTO pages BY NAME SELECT *, getvariable('model') AS model, true AS reused FROM kept_pages;

INSERT INTO facts BY NAME
SELECT * EXCLUDE (since, last_seen, until, first_seen, is_latest)
FROM old_spans
SEMI JOIN kept_pages USING (page)
WHERE until IS NULL;
