-- A rollback publishes an earlier version's facts and pages anew, so history keeps what was published in between.

CREATE TEMP VIEW seen_facts AS
SELECT * EXCLUDE (since, last_seen, until, first_seen, is_latest) FROM restored_spans WHERE until IS NULL;

CREATE TEMP VIEW seen_blobs AS FROM restored_blobs;

CREATE TEMP VIEW seen_pages AS
SELECT *, getvariable('now') AS decided_at
FROM (
    SELECT * EXCLUDE (decided_at, visits) FROM restored_pages
    UNION ALL BY NAME
    SELECT page FROM present_pages ANTI JOIN restored_pages USING (page) ANTI JOIN restored_pages AS same USING (id_name)
);
