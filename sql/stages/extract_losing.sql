-- The parsed pages that no longer give a published fact. With the same wrapper, another value under the same label
-- is the site's own change, unless a guard says otherwise.
WITH parsed AS (
    SELECT page, model FROM pages WHERE NOT reused AND kind <> 'list'
),
lost AS (
    SELECT page, label, item IS NULL AS of_topic, old_spans.model IS DISTINCT FROM parsed.model AS is_relearned
    FROM old_spans
    JOIN parsed USING (page)
    ANTI JOIN facts USING (page, subject, label, object)
    WHERE until IS NULL AND basis IS DISTINCT FROM 'taught' AND NOT list_contains($dropped::VARCHAR[], label)
        AND NOT list_contains($left_out_types::VARCHAR[], page_type)
)
SELECT page FROM lost WHERE is_relearned
UNION
SELECT page FROM lost ANTI JOIN (SELECT page, label, item IS NULL AS of_topic FROM facts) USING (page, label, of_topic);
