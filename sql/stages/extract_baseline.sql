-- The published facts that this run's are compared with. They are matched by label, so a renaming changes nothing.

CREATE TEMP VIEW published AS
SELECT page, label, hash(page, subject, label, object) AS fact, hash(page, label) AS slot, hash(page, object) AS value
FROM old_spans
SEMI JOIN pages USING (page)
WHERE until IS NULL AND confidence >= getvariable('threshold') AND NOT list_contains(getvariable('dropped'), label)
    AND CASE
        -- New selectors or list weights are meant to change a round-up's items.
        WHEN page IN (SELECT page FROM old_pages WHERE kind = 'list') THEN model = getvariable('list_model')
        WHEN item IS NOT NULL THEN getvariable('listings')
        WHEN record IS NOT NULL THEN getvariable('records')
        WHEN basis = 'markup' THEN getvariable('markup')
        WHEN basis = 'inferred' THEN getvariable('bare_values')
        ELSE true
    END;

INSERT INTO baseline
SELECT
    page,
    label,
    fact IN (SELECT hash(page, subject, label, object) FROM facts),
    slot IN (SELECT hash(page, label) FROM facts) OR value IN (SELECT hash(page, object) FROM facts)
FROM published;
