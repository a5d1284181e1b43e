-- Takes over the facts of the pages that are unchanged and were extracted with the same models and rules.

INSERT INTO pages
SELECT page, kind, model, recipe, true, addresses, lacks_cards
FROM old_pages
WHERE recipe = getvariable('recipe') AND NOT getvariable('reextract')
    AND page IN (SELECT page FROM crawl.pages WHERE change = 'unchanged')
    -- A card is wanted again when its own page has gone, and a tab when the page above it has changed.
    AND NOT (lacks_cards AND EXISTS (FROM crawl.left_out WHERE outcome = 'gone'))
    AND page NOT IN (
        SELECT page FROM (SELECT page, unnest(paths_above(page)) AS path FROM old_pages WHERE lacks_cards)
        WHERE path IN (SELECT unnest([page_path(page), paths_above(page)[1]]) FROM crawl.pages WHERE change <> 'unchanged')
    );

INSERT INTO facts BY NAME
SELECT * EXCLUDE (record_name, since, last_seen, until, first_seen, is_latest)
FROM old_spans
SEMI JOIN pages USING (page)
WHERE until IS NULL;
