-- Notes that a site's facts were seen again. `spans` has the same ones as the KB.

CREATE OR REPLACE TEMP TABLE seen_again AS SELECT id, last_seen, snapshot FROM spans WHERE is_latest;

UPDATE triples SET last_seen = seen.last_seen FROM seen_again AS seen
WHERE site = getvariable('site') AND triples.id = seen.id AND triples.last_seen <> seen.last_seen;
UPDATE triples SET snapshot = seen.snapshot FROM seen_again AS seen
WHERE site = getvariable('site') AND triples.id = seen.id AND triples.snapshot IS DISTINCT FROM seen.snapshot;

UPDATE records SET last_seen = seen.last_seen FROM seen_again AS seen
WHERE site = getvariable('site') AND records.id = seen.id AND records.last_seen <> seen.last_seen;
UPDATE records SET snapshot = seen.snapshot FROM seen_again AS seen
WHERE site = getvariable('site') AND records.id = seen.id AND records.snapshot IS DISTINCT FROM seen.snapshot;

UPDATE sites SET
    version = getvariable('version'), run_id = getvariable('run_id'), published_at = getvariable('published_at'),
    pages = getvariable('pages')
WHERE site = getvariable('site');
