-- The published facts that this run's are compared with. They are matched by label, so a renaming changes nothing.

-- A subject that was taught since is meant to differ.
CREATE TEMP TABLE new_subjects AS
SELECT page AS renamed_page, item AS renamed_item, min(subject) AS new_subject
FROM facts WHERE getvariable('new_subjects') GROUP BY ALL;

CREATE TEMP VIEW published AS
SELECT
    page, position, item, record, coalesce(new_subject, subject) AS subject, label, predicate, object, object_url,
    number, unit, date, since, basis
FROM old_spans
SEMI JOIN pages USING (page)
ANTI JOIN second_copies USING (page, subject)
ANTI JOIN ruled_out USING (id)
LEFT JOIN new_subjects ON page = renamed_page AND item IS NOT DISTINCT FROM renamed_item
WHERE until IS NULL AND confidence >= getvariable('threshold') AND NOT list_contains(getvariable('dropped'), label)
    AND list_contains(getvariable('left_out_types'), page_type) IS NOT true
    AND CASE
        -- New selectors or list weights are meant to change a round-up's items.
        WHEN page IN (SELECT page FROM old_pages WHERE kind = 'list') THEN model = getvariable('list_model')
        WHEN item IS NOT NULL THEN getvariable('listings')
        WHEN record IS NOT NULL THEN getvariable('records') AND (basis <> 'markup' OR getvariable('markup'))
        WHEN basis = 'markup' THEN getvariable('markup')
        WHEN basis = 'inferred' THEN getvariable('bare_values')
        ELSE true
    END;

CREATE TEMP MACRO is_money(unit) AS coalesce(regexp_matches(unit, '\p{Sc}|^([A-Z]{3}|kr|zł|Kč|Ft|lei|円|元|원)$'), false);

-- An item that the next page of a listing now shows is still there.
CREATE TEMP MACRO fact_key(page, item, subject, label, object) AS
hash(CASE WHEN item IS NULL THEN page END, subject, label, object);

-- When a sale ends, prices rise and the labels that came with it go.
CREATE TEMP TABLE dearer AS
SELECT page, label
FROM (SELECT page, label, min(number) AS price FROM published WHERE is_money(unit) GROUP BY ALL) AS earlier
JOIN (SELECT page, label, min(number) AS price FROM facts WHERE is_money(unit) GROUP BY ALL) AS later USING (page, label)
WHERE later.price > earlier.price;

CREATE TEMP TABLE came_with_sale AS
SELECT page, label FROM published SEMI JOIN dearer USING (page)
GROUP BY page, label
HAVING min(since) > (SELECT min(since) FROM published AS other WHERE other.page = published.page);

-- A site may rename a label. But an author that turns into a brand is a guess that has changed.
CREATE TEMP MACRO is_guess(basis, label) AS
basis = 'inferred' AND label IN ('price', 'listPrice', 'author', 'brand', 'category');

INSERT INTO baseline
SELECT
    page,
    label,
    fact_key(page, item, subject, label, object) IN (SELECT fact_key(page, item, subject, label, object) FROM facts),
    hash(page, label) IN (SELECT hash(page, label) FROM facts UNION ALL SELECT hash(page, label) FROM came_with_sale)
        OR hash(page, object) IN (SELECT hash(page, object) FROM facts WHERE NOT is_guess(basis, label))
        OR (NOT is_guess(basis, label) AND hash(page, object) IN (SELECT hash(page, object) FROM facts)),
    (number IS NOT NULL OR date IS NOT NULL)
        AND hash(page, subject, label) IN (
            SELECT hash(page, subject, label) FROM facts WHERE number IS NOT NULL OR date IS NOT NULL
        )
FROM published;
