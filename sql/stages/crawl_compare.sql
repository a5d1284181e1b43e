-- Fills the crawl file from the events and from the published version.

CREATE TEMP VIEW known AS FROM old_pages WHERE snapshot IS NOT NULL;
CREATE TEMP VIEW vacated AS SELECT id_name AS page FROM old_pages WHERE id_name <> page;

INSERT INTO not_read SELECT page, 'gone', 'redirects to another page' FROM moved;

-- A replay would bring back the old name beside the new one.
INSERT INTO not_read
SELECT page, 'skipped', 'has moved since' FROM captured SEMI JOIN vacated USING (page)
WHERE getvariable('replayed_to') IS NOT NULL;
DELETE FROM captured WHERE page IN (FROM vacated) AND getvariable('replayed_to') IS NOT NULL;

INSERT INTO pages BY NAME
SELECT DISTINCT ON (page)
    captured.*,
    CASE
        WHEN getvariable('replayed_to') IS NULL THEN getvariable('began_at')
        ELSE least(captured.captured_at, getvariable('replayed_to')::TIMESTAMP)
    END AS seen_at,
    CASE
        WHEN known.page IS NULL THEN 'new'
        WHEN known.snapshot = captured.snapshot AND known.charset IS NOT DISTINCT FROM captured.charset
            THEN 'unchanged'
        ELSE 'changed'
    END AS change,
    known.kind, known.model, known.recipe,
    -- A new page at an address from which another has moved must not share its ids.
    coalesce(
        old_pages.id_name, CASE WHEN page IN (FROM vacated) THEN concat(page, ' ', getvariable('began_at')) ELSE page END
    ) AS id_name
FROM captured
LEFT JOIN known USING (page)
LEFT JOIN old_pages USING (page)
ORDER BY page, captured.captured_at DESC, captured.snapshot;

INSERT INTO pages BY NAME
SELECT * EXCLUDE (lacks_cards, decided_at, visits) REPLACE (getvariable('began_at') AS seen_at), 'unchanged' AS change
FROM known
SEMI JOIN confirmed USING (page)
ANTI JOIN captured USING (page);

INSERT INTO blobs
FROM old_blobs
WHERE snapshot IN (SELECT snapshot FROM pages UNION SELECT unnest(style_sheets).snapshot FROM pages);

-- A dead link to a page that was never published retires nothing. In a replay it may: that page can come later.
INSERT INTO left_out
SELECT DISTINCT ON (page)
    page,
    CASE
        WHEN outcome = 'gone' AND getvariable('replayed_to') IS NULL AND page NOT IN (SELECT page FROM known)
            THEN 'skipped'
        WHEN outcome = 'out of scope' THEN 'gone'
        ELSE outcome
    END,
    reason
FROM not_read
ANTI JOIN pages USING (page)
ORDER BY page, outcome, reason;

INSERT INTO absent
SELECT DISTINCT page FROM not_read ANTI JOIN pages USING (page) ANTI JOIN old_pages USING (page)
WHERE outcome = 'gone' AND getvariable('is_archive') AND getvariable('replayed_to') IS NULL;

CREATE TEMP TABLE unnamed AS
SELECT page FROM known ANTI JOIN pages USING (page) ANTI JOIN left_out USING (page)
WHERE getvariable('replayed_to') IS NULL;

INSERT INTO left_out SELECT page, 'gone', 'no longer in the source' FROM unnamed WHERE getvariable('exhaustive');
