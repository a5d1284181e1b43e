-- Fills the crawl file from the published version alone. Nothing is fetched, so `seen_at` stays.

INSERT INTO pages BY NAME
SELECT * EXCLUDE (lacks_cards, decided_at, visits), 'unchanged' AS change FROM old_pages WHERE snapshot IS NOT NULL;

INSERT INTO blobs FROM old_blobs;

INSERT INTO about VALUES (getvariable('began_at'), NULL, NULL, 0, NULL);
