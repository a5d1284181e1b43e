-- The names and identifiers by which the things in `site_things` meet others. `key` has the site file's predicates.

-- A GTIN or ISBN as 13 digits without the check digit. Null for a mistyped one, a placeholder, or a shop's own.
CREATE OR REPLACE TEMP MACRO gtin_of(code, relation) AS CASE
    WHEN regexp_matches(code, '^(0+|1+|9+).$|123456789') THEN NULL
    WHEN length(code) = 10 THEN CASE WHEN relation = 'isbn' THEN '0978' || code[:9] END
    WHEN length(code) > 8 AND regexp_matches(lpad(code, 14, '0'), '^.(2|02|04)') THEN NULL
    WHEN list_sum([lpad(code, 14, '0')[n]::INTEGER * (1 + 2 * (n % 2)) FOR n IN range(1, 15)]) % 10 = 0
        THEN lpad(code, 14, '0')[:13]
END;

CREATE OR REPLACE TEMP TABLE identifying_facts AS
WITH wanted AS (
    SELECT predicate, label
    FROM linking.predicates, unnest(getvariable('key')::VARCHAR[]) AS given(label)
    WHERE site = getvariable('site') AND text_key(label) IN (text_key(predicate), text_key(relation))
)
SELECT thing, relation, object, label
FROM triples
LEFT JOIN wanted USING (predicate)
JOIN site_things AS things ON things.page = triples.page AND things.subject = triples.subject
    AND things.item IS NOT DISTINCT FROM triples.item AND things.retired_at IS NOT DISTINCT FROM triples.retired_at
WHERE site = getvariable('site') AND (relation IN ('gtin', 'isbn', 'sku', 'sameAs') OR label IS NOT NULL);

INSERT INTO linking.keys
WITH split_names AS (
    SELECT
        thing, subject, greatest(count(*) OVER () / 2, 3) AS most,
        regexp_extract(subject, '^(.*?[^\d\s#].*?) ?([(\[（]|#|\s[-–—|]\s)(.+)$', ['core', 'mark', 'remark']) AS parts
    FROM site_things
),
codes AS (
    SELECT thing, relation, unnest(regexp_extract_all(
        regexp_replace(upper(object), '[- ]', '', 'g'), '\d{12,14}|\d{9}[\dX]|\d{8}'
    )) AS code
    FROM identifying_facts
    WHERE relation IN ('gtin', 'isbn')
),
-- A name's `role` tells what kind of remark was cut off, and an address's how the thing came by it.
found AS (
    SELECT thing, 'name' AS kind, text_key(regexp_replace(subject, '^([^\d ,]+), ([^\d,(]+)$', '\2 \1')) AS key,
        'whole' AS role, true AS is_plain
    FROM split_names
    UNION ALL
    SELECT
        thing, 'name', text_key(parts.core),
        CASE
            WHEN parts.mark = '#' THEN 'number'
            WHEN length(parts.mark) = 1 THEN 'bracket'
            -- The site's own name.
            WHEN count(*) OVER (PARTITION BY parts.remark) > most THEN 'whole'
            ELSE 'dash'
        END,
        count(*) OVER (PARTITION BY parts.mark) > most
    FROM split_names
    WHERE parts.core <> ''
    UNION SELECT thing, 'gtin', gtin_of(code, relation), NULL, NULL FROM codes
    UNION
    SELECT thing, 'sku', lower(object), NULL, NULL FROM identifying_facts WHERE relation = 'sku' AND object ~ '.*\d.*'
    UNION ALL
    SELECT thing, 'key', array_to_string(list_sort(list(DISTINCT label || ': ' || lower(object))), '; '), NULL, NULL
    FROM identifying_facts
    WHERE label IS NOT NULL AND NOT regexp_full_match(object, '\W*|n/?a|none|null|unknown|tb[acd]', 'i')
    GROUP BY thing
    HAVING count(DISTINCT label) = len(list_distinct(getvariable('key')::VARCHAR[]))
    UNION ALL SELECT thing, 'copies', addresses.copies, NULL, NULL FROM site_things WHERE item IS NULL
    UNION ALL SELECT thing, 'address', own_link, 'link', NULL FROM site_things WHERE item IS NOT NULL
    UNION ALL SELECT thing, 'address', address(page), 'page', NULL FROM site_things WHERE item IS NULL
    UNION ALL
    SELECT thing, 'address', address(addresses.own) AS own, 'page', NULL
    FROM site_things
    WHERE item IS NULL
    QUALIFY count(*) OVER (PARTITION BY own) = 1 AND own <> address(page)
    UNION
    SELECT thing, 'address', address(object), 'sameAs', NULL
    FROM identifying_facts WHERE relation = 'sameAs' AND is_url(object)
),
weighed AS (
    SELECT
        found.*, item, retired_at,
        count(*) OVER (PARTITION BY kind, key, retired_at) AS holders,
        row_number() OVER (PARTITION BY kind, key ORDER BY retired_at DESC NULLS FIRST, thing, role) AS age,
        count(*) OVER (PARTITION BY kind) AS of_kind,
        count(*) OVER (PARTITION BY thing, kind) AS of_thing,
        count(DISTINCT lower(subject)) OVER (PARTITION BY kind, key, role, item IS NULL, addresses.language, retired_at)
            AS names
    FROM found
    JOIN site_things USING (thing)
    WHERE key IS NOT NULL
),
-- A value that many things of a site share identifies none of them.
telling AS (
    FROM weighed
    QUALIFY NOT bool_or(CASE kind
        WHEN 'name' THEN holders > 30
        WHEN 'gtin' THEN names > 5 OR (names > 2 AND 2 * holders > of_kind)
        WHEN 'key' THEN false
        ELSE names > 1
    END) OVER (PARTITION BY kind, key, role)
)
SELECT
    getvariable('site'), thing, kind,
    if(kind IN ('sku', 'key') OR (kind = 'address' AND NOT starts_with(key, '//')), getvariable('site'), ''),
    key,
    -- A page with several codes also lists other editions or variants. They can keep it apart, but not link it.
    if(kind IN ('gtin', 'sku') AND of_thing > 1, 'one of several', coalesce(role, '')) AS new_role,
    is_plain,
    row_number() OVER (
        PARTITION BY kind, key
        ORDER BY new_role = 'one of several', item NULLS FIRST, retired_at DESC NULLS FIRST, thing, role
    ) = 1
FROM telling
-- All namesakes are compared with each other, and retired ones pile up.
WHERE kind <> 'name' OR age <= 30;
