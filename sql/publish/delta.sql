-- How the current facts differ from those of the version before.

CREATE TEMP VIEW now_current AS SELECT * FROM spans WHERE until IS NULL;
CREATE TEMP VIEW once_current AS SELECT * FROM old_spans WHERE until IS NULL;

INSERT INTO delta
SELECT change, id, page, item, subject, predicate, object, confidence
FROM (
    SELECT 'added' AS change, * FROM now_current ANTI JOIN once_current USING (id)
    UNION ALL BY NAME
    SELECT 'retired' AS change, * FROM once_current ANTI JOIN now_current USING (id)
)
ORDER BY change, page, position;

-- What a replay changed in the past alone.
INSERT INTO delta
WITH now_held AS (
    FROM spans JOIN windows USING (page) WHERE closes IS NOT NULL AND since <= opens AND coalesce(until > opens, true)
),
once_held AS (
    FROM old_spans JOIN windows USING (page) WHERE closes IS NOT NULL AND since <= opens AND coalesce(until > opens, true)
)
SELECT change, id, page, item, subject, predicate, object, confidence
FROM (
    SELECT 'backdated' AS change, * FROM now_held ANTI JOIN once_held USING (id)
    UNION ALL BY NAME
    SELECT 'ended' AS change, * FROM once_held ANTI JOIN now_held USING (id)
)
WHERE getvariable('replay')
ORDER BY change, page, position;

-- The written file against the extracted facts, at the moment from which each page's facts hold.
INSERT INTO verification
WITH written AS (
    SELECT id FROM spans JOIN windows USING (page) WHERE since <= opens AND (until IS NULL OR until > opens)
),
extracted AS (
    SELECT id FROM seen_facts SEMI JOIN windows USING (page)
)
SELECT
    (SELECT count(*) FROM (FROM extracted EXCEPT ALL FROM written))
    + (SELECT count(*) FROM (FROM written EXCEPT ALL FROM extracted))
    + (SELECT count(*) FROM old_spans ANTI JOIN spans USING (id)),
    NULL;
