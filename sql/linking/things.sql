-- Finds the things of a site whose facts are in the KB, each as an entity of its own. `site_pages` has its pages.

INSERT INTO new_sites VALUES (getvariable('site'));

-- An address without what does not change the page. One that is not a URL is a path among saved pages.
CREATE OR REPLACE TEMP MACRO is_url(link) AS regexp_matches(link, '^(https?:)?//', 'i');
CREATE OR REPLACE TEMP MACRO without_parent(path) AS regexp_replace(path, '(^|/)([^/]+/\.\./|\./)', '\1');
CREATE OR REPLACE TEMP MACRO address(link, page := '') AS rtrim(
    regexp_replace(
        CASE
            WHEN is_url(link) THEN regexp_replace(link, '^(https?:)?//(www\.)?', '//', 'i')
            WHEN starts_with(link, '/') THEN link[2:]
            ELSE without_parent(without_parent(without_parent(regexp_replace(page, '[^/]*$', '') || link)))
        END,
        '[?&](utm_\w+|gclid|fbclid)=[^&#]*', '', 'g'
    ),
    '/'
);

CREATE OR REPLACE TEMP TABLE site_places AS
WITH facts AS (
    SELECT page, item, subject, relation, object, first_seen, retired_at FROM triples WHERE site = getvariable('site')
    UNION ALL
    SELECT page, item, subject, NULL, NULL, first_seen, retired_at FROM records WHERE site = getvariable('site')
),
seen AS (
    SELECT
        page, item, subject, min(first_seen) AS first_seen,
        nullif(max(coalesce(retired_at, 'infinity')), 'infinity') AS retired_at,
        arg_max(object, (coalesce(retired_at, 'infinity'), object))
            FILTER (item IS NOT NULL AND relation = 'url') AS url
    FROM facts
    GROUP BY page, item, subject
),
-- A retired fact keeps the item's number of its time, while the item's link lives on under another.
linked AS (
    SELECT
        *,
        CASE WHEN min(url) OVER same = max(url) OVER same THEN min(url) OVER same END AS only_url,
        address(coalesce(url, if(retired_at IS NULL, NULL, only_url)), page := page) AS link,
        if(retired_at IS NULL, row_number() OVER (same ORDER BY retired_at NULLS FIRST, item), 1) AS twin
    FROM seen
    WINDOW same AS (PARTITION BY page, subject, item IS NULL)
),
-- A link that items of several names had at one time, such as to a contact form, stands for none of them.
shared_links AS (
    SELECT DISTINCT link FROM linked GROUP BY link, retired_at HAVING count(DISTINCT text_key(subject)) > 1
)
SELECT
    page, item, subject, first_seen, linked.retired_at,
    CASE WHEN shared_links.link IS NULL THEN linked.link END AS own_link,
    coalesce(id_name, page) AS page_name,
    left(sha256(concat_ws(chr(31), getvariable('id_name'), CASE
        WHEN item IS NULL THEN page_name
        WHEN own_link IS NULL THEN concat_ws(chr(31), page_name, subject, twin)
        ELSE chr(31) || own_link
    END)), 32) AS thing
FROM linked
LEFT JOIN shared_links ON shared_links.link = linked.link
LEFT JOIN site_pages USING (page);

INSERT INTO linking.places SELECT getvariable('site'), page, item, subject, thing FROM site_places;

CREATE OR REPLACE TEMP TABLE site_things AS
SELECT site_places.* REPLACE (min(first_seen) OVER (PARTITION BY thing) AS first_seen), addresses
FROM site_places
LEFT JOIN site_pages USING (page)
QUALIFY row_number() OVER (PARTITION BY thing ORDER BY retired_at DESC NULLS FIRST, page, item, subject) = 1;

INSERT INTO linking.things
SELECT getvariable('site'), thing, page, item, subject, first_seen, retired_at, thing FROM site_things;

INSERT INTO linking.predicates
SELECT
    site, predicate, arg_max(relation, (retired_at IS NULL, relation)),
    count(DISTINCT subject) FILTER (retired_at IS NULL), NULL
FROM triples
WHERE site = getvariable('site')
GROUP BY site, predicate;
