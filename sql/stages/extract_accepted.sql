-- Counts the facts that differ from those of the held run that is being accepted, which is attached as `shown`.

CREATE TEMP MACRO as_shown(given) AS TABLE SELECT id, page, subject, predicate, object FROM query_table(given);

INSERT INTO unshown
SELECT count(*), min(format('"{}: {}" on {}', predicate, object, page))
FROM (
    (FROM as_shown('facts') EXCEPT FROM as_shown('shown.facts'))
    UNION ALL
    (FROM as_shown('shown.facts') EXCEPT FROM as_shown('facts'))
    UNION ALL
    -- A page that was not read keeps its facts, and one that was read may lose them.
    SELECT id, page, subject, predicate, object
    FROM old_spans
    WHERE until IS NULL AND (page IN (SELECT page FROM pages)) <> (page IN (SELECT page FROM shown.pages))
);
