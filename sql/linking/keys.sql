-- The names and identifiers by which the things in `site_things` meet others. `key` has the site file's predicates.

-- A GTIN or ISBN as 13 digits without the check digit. Null for a mistyped one, a placeholder, or a shop's own.
CREATE OR REPLACE TEMP MACRO gtin_of(code, relation) AS CASE
    WHEN regexp_matches(code, '^(0+|1+|9+).$|123456789') THEN NULL
    WHEN length(code) = 10 THEN CASE
        WHEN relation = 'isbn' AND list_sum([n * coalesce(try_cast(code[n] AS INTEGER), 10) FOR n IN range(1, 11)]) % 11 = 0
            THEN '0978' || code[:9]
    END
    WHEN length(code) > 8 AND regexp_matches(lpad(code, 14, '0'), '^.(2|02|04)') THEN NULL
    WHEN list_sum([lpad(code, 14, '0')[n]::INTEGER * (1 + 2 * (n % 2)) FOR n IN range(1, 15)]) % 10 = 0
        THEN lpad(code, 14, '0')[:13]
END;

CREATE OR REPLACE TEMP TABLE identifying_facts AS
WITH wanted AS (
    SELECT predicate, label
    FROM linking.predicates, unnest(getvariable('key')::VARCHAR[]) AS given(label)
    WHERE site = getvariable('site') AND label_stem(label) IN (label_stem(predicate), label_stem(relation))
)
SELECT
    thing, relation, object, label,
    relation = 'alternateName' OR regexp_full_match(
        predicate,
        '(alternat\w+|original|english|japanese|romaji|native|other|full|birth)( (title|name)s?(\(s\))?)|english|japanese|romaji'
            || '|synonyms?|also known as|aka|originaltitel|titre original|t[ií]t[uo]lo originale?',
        'i'
    ) AS is_other_name
FROM triples
LEFT JOIN wanted USING (predicate)
JOIN site_things AS things ON things.page = triples.page AND things.subject = triples.subject
    AND things.item IS NOT DISTINCT FROM triples.item AND things.retired_at IS NOT DISTINCT FROM triples.retired_at
WHERE site = getvariable('site') AND (relation IN ('gtin', 'isbn', 'sku', 'sameAs') OR label IS NOT NULL OR is_other_name);

INSERT INTO linking.keys
WITH split_names AS (
    SELECT
        thing, subject, greatest(count(*) OVER () / 2, 3) AS most,
        CASE WHEN regexp_matches(subject, '[(\[（#]|\s[-–—|]\s') THEN
            regexp_extract(subject, '^(.*?[^\d\s#].*?) ?([(\[（]|#|\s[-–—|]\s)(.+)$', ['core', 'mark', 'remark'])
        END AS parts
    FROM site_things
),
codes AS (
    SELECT thing, relation, unnest(regexp_extract_all(
        regexp_replace(upper(object), '[- ]', '', 'g'), '\d{12,14}|\d{9}[\dX]|\d{8}'
    )) AS code
    FROM identifying_facts
    WHERE relation IN ('gtin', 'isbn')
),
-- A name's `role` tells what kind of remark was cut off or that it is an `other` name, and an address's how the thing came by it.
found AS (
    SELECT thing, 'name' AS kind, text_key(given_name_first(subject)) AS key,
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
    UNION ALL
    -- Some sites put the family name first, without a comma.
    SELECT thing, 'name', text_key(regexp_replace(subject, '^(\S+) (\S+)$', '\2 \1')), 'other', false
    FROM split_names
    WHERE subject ~ '[^\d\s,]{2,} [^\d\s,]{2,}'
    UNION ALL
    SELECT DISTINCT thing, 'name', text_key(object), 'other', false
    FROM identifying_facts
    WHERE is_other_name AND length(object) BETWEEN 4 AND 150
    UNION ALL SELECT DISTINCT thing, 'gtin', gtin_of(code, relation), '', NULL FROM codes
    UNION ALL
    SELECT DISTINCT thing, 'sku', lower(object), '', NULL
    FROM identifying_facts WHERE relation = 'sku' AND object ~ '.*\d.*'
    UNION ALL
    SELECT thing, 'key', array_to_string(list_sort(list(DISTINCT label || ': ' || lower(object))), '; '), '', NULL
    FROM identifying_facts
    WHERE label IS NOT NULL AND NOT regexp_full_match(object, '[-–—?. ]*|n/?a|none|null|unknown|tb[acd]', 'i')
    GROUP BY thing
    HAVING count(DISTINCT label) = len(list_distinct(getvariable('key')::VARCHAR[]))
    UNION ALL SELECT thing, 'tab', key, '', NULL FROM site_tabs
    UNION ALL SELECT thing, 'copies', addresses.copies, '', NULL FROM site_things WHERE item IS NULL
    UNION ALL SELECT thing, 'address', own_link, 'link', NULL FROM site_things WHERE item IS NOT NULL
    UNION ALL SELECT thing, 'address', address(page), 'page', NULL FROM site_things WHERE item IS NULL
    UNION ALL
    SELECT thing, 'address', address(addresses.own) AS own, 'page', NULL
    FROM site_things
    WHERE item IS NULL AND addresses.own IS NOT NULL
    QUALIFY count(*) OVER (PARTITION BY own) = 1 AND own <> address(page)
    UNION ALL
    SELECT DISTINCT thing, 'address', address(object), 'sameAs', NULL
    FROM identifying_facts WHERE relation = 'sameAs' AND is_url(object)
),
held AS (
    SELECT found.*, item, retired_at, subject, addresses.language
    FROM found
    JOIN site_things USING (thing)
    WHERE key <> ''
),
-- A value that many things of a site have at one time identifies none of them.
crowded AS (
    SELECT kind, key, role
    FROM held
    JOIN (SELECT kind, count(*) AS of_kind FROM held GROUP BY kind) USING (kind)
    SEMI JOIN (SELECT kind, key FROM held GROUP BY ALL HAVING count(*) > 1) USING (kind, key)
    GROUP BY kind, key, role, item IS NULL, language, retired_at, of_kind
    HAVING CASE kind
        WHEN 'name' THEN count(*) > 30
        WHEN 'gtin' THEN count(DISTINCT lower(subject)) > if(2 * count(*) > of_kind, 2, 5)
        WHEN 'key' THEN false
        WHEN 'tab' THEN false
        ELSE count(DISTINCT lower(subject)) > 1
    END
),
-- A page with several codes also lists other editions or variants. They can keep it apart, but not link it.
with_several AS (
    SELECT thing, kind, true AS has_several FROM held WHERE kind IN ('gtin', 'sku') GROUP BY ALL HAVING count(*) > 1
),
ranked AS (
    SELECT
        *,
        row_number() OVER (
            PARTITION BY kind, key
            ORDER BY has_several NULLS FIRST, retired_at DESC NULLS FIRST, item NULLS FIRST, thing, role
        ) AS rank
    FROM held
    ANTI JOIN crowded USING (kind, key, role)
    LEFT JOIN with_several USING (thing, kind)
)
SELECT
    getvariable('site'), thing, kind,
    if(kind IN ('sku', 'key', 'tab') OR (kind = 'address' AND NOT starts_with(key, '//')), getvariable('site'), ''),
    key, if(has_several, 'one of several', role), is_plain, rank = 1
FROM ranked
-- All namesakes are compared with each other, and retired ones pile up.
WHERE kind <> 'name' OR rank <= 30;
