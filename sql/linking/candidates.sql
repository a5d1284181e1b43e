-- The pairs of things, at least one of them of `site`, that share a name or an identifier.

CREATE OR REPLACE TEMP MACRO are_alike(a, b) AS
contains(text_key(a), text_key(b)) OR contains(text_key(b), text_key(a))
OR 2 * len(list_intersect(words_of(a), words_of(b))) >= least(len(words_of(a)), len(words_of(b)));

CREATE OR REPLACE TEMP TABLE candidates AS
WITH met AS (
    SELECT
        a.kind, a.key, 'sameAs' IN (a.role, b.role) AS is_declared, a.is_plain AND b.is_plain AS is_plain,
        least((a.site, a.thing), (b.site, b.thing)) AS one, greatest((a.site, a.thing), (b.site, b.thing)) AS other
    FROM linking.keys AS a
    JOIN linking.keys AS b USING (kind, scope, key)
    WHERE a.site = getvariable('site') AND a.thing <> b.thing AND 'one of several' NOT IN (a.role, b.role) AND CASE
        WHEN kind <> 'name' THEN a.is_head AND (b.is_head OR a.site = b.site)
        WHEN a.site = b.site THEN a.role = 'whole' AND b.role = 'whole'
        -- Kettle (red) is not Kettle (blue).
        ELSE a.role <> b.role OR a.role IN ('whole', 'other')
    END
)
SELECT
    a.site, a.thing, b.site AS other_site, b.thing AS other_thing,
    if(is_declared, 'sameAs', kind) AS reason, key, is_plain, len(words_of(a.subject)) > 2 AS has_long_name,
    (a.item IS NULL) = (b.item IS NULL) AS of_one_kind
FROM met
JOIN linking.things AS a ON a.thing = one[2]
JOIN linking.things AS b ON b.thing = other[2]
WHERE CASE kind
    WHEN 'address' THEN is_declared OR are_alike(a.subject, b.subject)
    -- Items of a site that link to different pages are told apart, or joined, by those pages.
    WHEN 'name' THEN a.site <> b.site OR NOT (
        a.thing IN (SELECT thing FROM site_things WHERE own_link IS NOT NULL)
        AND b.thing IN (SELECT thing FROM site_things WHERE own_link IS NOT NULL)
    )
    ELSE true
END
QUALIFY row_number() OVER (
    PARTITION BY a.thing, b.thing ORDER BY kind <> 'key', kind = 'name', is_plain DESC, reason, key
) = 1;
