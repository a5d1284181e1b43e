-- Gives a site that has no rows those of `spans`, a version's history.

INSERT INTO site_origins
SELECT
    getvariable('site'), getvariable('id_name'), getvariable('former_names'), getvariable('first_published_at');

INSERT INTO site_contents VALUES (getvariable('site'), getvariable('content'));

INSERT INTO absences
SELECT getvariable('site'), id, until, lead(since) OVER (PARTITION BY id ORDER BY since) AS returned_at
FROM spans
QUALIFY returned_at IS NOT NULL;

CREATE OR REPLACE TEMP VIEW latest_spans AS
SELECT
    id, getvariable('site'), page, item, subject, predicate, section, object, object_url, relation, number, unit, date,
    confidence, xpath, snapshot, model, first_seen, last_seen, until, basis, term, NULL AS entity, page_type,
    record, record_name
FROM spans
WHERE is_latest;

-- Spans are stored in page order, and exports rely on these tables keeping it.
INSERT INTO triples SELECT * EXCLUDE (record, record_name) FROM latest_spans WHERE record IS NULL;
INSERT INTO records FROM latest_spans WHERE record IS NOT NULL;

INSERT INTO sites
SELECT
    getvariable('site'), getvariable('version'), getvariable('run_id'), getvariable('published_at'),
    getvariable('pages'), count(*)
FROM spans
WHERE until IS NULL;
