-- The published facts that this run's are compared with. They are matched by label, so a renaming changes nothing.

CREATE TEMP VIEW published AS
SELECT page, label, hash(page, subject, label, object) AS fact, hash(page, label) AS slot, hash(page, object) AS value
FROM old_spans
SEMI JOIN pages USING (page)
WHERE until IS NULL AND confidence >= getvariable('threshold') AND NOT list_contains(getvariable('dropped'), label)
    -- New selectors or list weights are meant to change the items.
    AND (item IS NULL OR model = getvariable('list_model'));

INSERT INTO baseline
SELECT
    page,
    label,
    fact IN (SELECT hash(page, subject, label, object) FROM facts),
    slot IN (SELECT hash(page, label) FROM facts) OR value IN (SELECT hash(page, object) FROM facts)
FROM published;
