-- The oldest first. An archive's pages are only as old as their site's first version.

WITH identifiers AS (
    SELECT thing, list([kind || ' ' || scope, key]) AS identifiers
    FROM linking.keys
    SEMI JOIN affected USING (thing)
    WHERE kind IN ('gtin', 'sku', 'key')
    GROUP BY thing
)
SELECT thing, site, retired_at IS NULL, coalesce(identifiers, [])
FROM linking.things
SEMI JOIN affected USING (thing)
JOIN site_origins USING (site)
LEFT JOIN identifiers USING (thing)
ORDER BY greatest(first_seen, first_published_at), first_seen, item NULLS FIRST, thing;
